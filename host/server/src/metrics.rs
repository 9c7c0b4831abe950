//! What Prometheus reads. No label holds a user's text.

use std::time::Duration;

use graphhost_api::State;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::app::App;
use crate::error::{Error, Result};

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<3>, Counter>,
    request_seconds: Family<Labels<1>, Histogram>,
    ended_jobs: Family<Labels<1>, Counter>,
    job_seconds: Histogram,
    pub wait_seconds: Histogram,
    pub uploaded_bytes: Counter,
    pub connections: Gauge,
    pub refused_connections: Counter,
    queued: Gauge,
    running: Gauge,
    reserved: Gauge,
    stored: Gauge,
}

/// From a millisecond to over an hour.
fn seconds() -> Histogram {
    Histogram::new(exponential_buckets(0.001, 4.0, 12))
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("graphhost");
        macro_rules! metric {
            ($name:literal, $help:literal, $metric:expr) => {{
                let metric = $metric;
                registry.register($name, $help, Clone::clone(&metric));
                metric
            }};
        }
        let by_route = Family::<_, _>::new_with_constructor(seconds);
        Self {
            requests: metric!("http_requests", "Requests that were answered", Family::<Labels<3>, Counter>::default()),
            request_seconds: metric!("http_request_seconds", "Time until an answer began", by_route),
            ended_jobs: metric!(
                "jobs_ended",
                "Jobs that ended since the start",
                Family::<Labels<1>, Counter>::default()
            ),
            job_seconds: metric!("job_seconds", "Time that jobs ran for", seconds()),
            wait_seconds: metric!("job_wait_seconds", "Time that jobs waited for a place", seconds()),
            uploaded_bytes: metric!("uploaded_bytes", "Bytes of uploads that were received", <Counter>::default()),
            connections: metric!("connections", "Open connections", <Gauge>::default()),
            refused_connections: metric!("refused_connections", "Connections past the limit", <Counter>::default()),
            queued: metric!("jobs_queued", "Jobs that are waiting", <Gauge>::default()),
            running: metric!("jobs_running", "Jobs that are running", <Gauge>::default()),
            reserved: metric!("reserved_memory_bytes", "Memory set aside for running tasks", <Gauge>::default()),
            stored: metric!("stored_bytes", "Uploads and results of all tokens", <Gauge>::default()),
            registry,
        }
    }

    pub fn answered(&self, method: &str, route: &str, status: u16, took: Duration) {
        let labels = [("method", method.into()), ("route", route.into()), ("status", status.to_string())];
        self.requests.get_or_create(&labels).inc();
        self.request_seconds.get_or_create(&[("route", route.into())]).observe(took.as_secs_f64());
    }

    pub fn job_ended(&self, state: State, seconds: Option<f64>) {
        self.ended_jobs.get_or_create(&[("state", state.name().into())]).inc();
        seconds.inspect(|&seconds| self.job_seconds.observe(seconds));
    }
}

impl App {
    /// In the OpenMetrics text format.
    pub async fn metrics_text(&self) -> Result<String> {
        let Metrics { registry, queued, running, reserved, stored, .. } = &self.metrics;
        queued.set(self.jobs.count(State::Queued) as i64);
        running.set(self.jobs.count(State::Running) as i64);
        reserved.set(self.scheduler.reserved() as i64);
        stored.set(self.store.stored_in_all().await? as i64);
        let mut text = String::new();
        encode(&mut text, registry).map_err(Error::internal)?;
        Ok(text)
    }
}
