//! Times and sizes, as people write them or as bare numbers.

use std::time::Duration;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

/// A time such as `30s` or `2h`, or a number of seconds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "Value", into = "f64")]
#[schema(value_type = Quantity)]
pub struct Time(pub Duration);

/// A size such as `4GiB`, or a number of bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "Value")]
#[schema(value_type = Quantity)]
pub struct Size(pub usize);

/// A number, or a text with units.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes")]
enum Quantity {
    Number(f64),
    Text(String),
}

fn text(value: Value) -> String {
    if let Value::String(text) = value { text } else { value.to_string() }
}

impl TryFrom<Value> for Time {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        parse_duration(&text(value)).map(Self)
    }
}

impl From<Time> for f64 {
    fn from(time: Time) -> Self {
        time.0.as_secs_f64()
    }
}

impl TryFrom<Value> for Size {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        parse_size(&text(value)).map(Self)
    }
}

/// A size with units, or a bare number of bytes.
pub fn parse_size(text: &str) -> Result<usize, String> {
    let size: ByteSize = text.parse().map_err(|_| "write a size such as 512MiB or 4GiB")?;
    Ok(usize::try_from(size.as_u64()).unwrap_or(usize::MAX))
}

/// A time with units, or a bare number of seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| humantime::parse_duration(text).ok()).filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| "write a time above zero, such as 500ms, 30s or 2h".into())
}
