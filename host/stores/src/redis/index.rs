//! The sorted set of a table's keys. Numbers are scored by their value, and text has the score 0.
//!
//! It is read a page at a time from the last key on, so a key that is there throughout is seen once.

use std::ops::Bound;

use redis::{Connection, Pipeline, cmd, pipe};

use super::BATCH_ROWS;
use crate::store::split_ranks;
use crate::{Key, KeyKind, KeyRange, Result};

pub type Member = Vec<u8>;

#[derive(Clone)]
pub struct Index {
    prefix: String,
    /// The sorted set's own key.
    pub name: String,
}

/// The members that are still to be read.
#[derive(Clone)]
pub enum Span {
    /// By their bytes, with bounds as Redis spells them.
    Text { from: Vec<u8>, to: Vec<u8> },
    /// By their scores, without the first `skip`.
    Scores { from: f64, to: String, skip: usize },
}

impl Span {
    /// Scores round large numbers, so this may hold a few keys more than the range.
    pub fn of(range: &KeyRange, kind: KeyKind) -> Self {
        let (start, end) = (range.start.as_ref(), range.end.as_ref());
        if kind == KeyKind::Integer {
            let score = |key: &Key| if let Key::Integer(key) = key { *key as f64 } else { f64::NAN };
            let to = if let Bound::Included(key) | Bound::Excluded(key) = end { score(key) } else { f64::INFINITY };
            return Self::Scores { from: start.map_or(f64::NEG_INFINITY, score), to: format!("{to:?}"), skip: 0 };
        }
        let to = match end {
            Bound::Included(key) => format!("[{key}"),
            Bound::Excluded(key) => format!("({key}"),
            Bound::Unbounded => "+".into(),
        };
        Self::Text { from: start.map_or("-".into(), |key| format!("[{key}")).into(), to: to.into() }
    }
}

impl Index {
    pub fn new(prefix: &str) -> Self {
        Self { prefix: prefix.into(), name: format!("{prefix}.index") }
    }

    /// Another set of keys to the same rows.
    pub fn beside(&self, word: &str) -> Self {
        Self { name: format!("{}.{word}", self.name), ..self.clone() }
    }

    /// The key of a member's row.
    pub fn row(&self, member: &[u8]) -> Vec<u8> {
        [self.prefix.as_bytes(), b".{", member, b"}"].concat()
    }

    pub fn exists(&self, connection: &mut Connection) -> Result<bool> {
        Ok(cmd("EXISTS").arg(&self.name).query(connection)?)
    }

    /// What the scores say that the keys are, if there are several.
    pub fn order(&self, connection: &mut Connection) -> Result<Option<KeyKind>> {
        let count: u64 = cmd("ZCARD").arg(&self.name).query(connection)?;
        let (first, last) = (self.at(connection, 0)?, self.at(connection, count.saturating_sub(1))?);
        let has_no_scores = [first, last].iter().flatten().all(|(_, score)| *score == 0.0);
        Ok((count > 1).then_some(if has_no_scores { KeyKind::Text } else { KeyKind::Integer }))
    }

    fn at(&self, connection: &mut Connection, rank: u64) -> Result<Option<(Member, f64)>> {
        let found: Vec<(Member, f64)> =
            cmd("ZRANGE").arg(&self.name).arg(rank).arg(rank).arg("WITHSCORES").query(connection)?;
        Ok(found.into_iter().next())
    }

    /// The members, with their scores, that start so many even parts of a span, but for the first.
    pub fn splits(
        &self,
        connection: &mut Connection,
        span: &Span,
        parts: usize,
        least: u64,
    ) -> Result<Vec<(Member, f64)>> {
        let (mut counts, name) = (pipe(), &self.name);
        match span {
            Span::Text { from, to } => {
                counts.cmd("ZLEXCOUNT").arg(name).arg(from).arg("+").cmd("ZLEXCOUNT").arg(name).arg(from).arg(to)
            }
            Span::Scores { from, to, .. } => {
                counts.cmd("ZCOUNT").arg(name).arg(from).arg("+inf").cmd("ZCOUNT").arg(name).arg(from).arg(to)
            }
        };
        let (onwards, count, all): (u64, u64, u64) = counts.cmd("ZCARD").arg(name).query(connection)?;
        let ranks = split_ranks(count, parts.min((count / least) as usize));
        ranks.filter_map(|rank| self.at(connection, all.saturating_sub(onwards) + rank).transpose()).collect()
    }

    /// The whole index, in up to so many spans.
    pub fn spans(&self, connection: &mut Connection, parts: usize) -> Result<Vec<Span>> {
        let mut rest = Span::of(&KeyRange::default(), self.order(connection)?.unwrap_or(KeyKind::Integer));
        let mut spans = Vec::new();
        for (member, score) in self.splits(connection, &rest, parts, 4 * BATCH_ROWS as u64)? {
            spans.push(match &mut rest {
                Span::Text { from, .. } => Span::Text {
                    from: std::mem::replace(from, [b"[", &*member].concat()),
                    to: [b"(", &*member].concat(),
                },
                Span::Scores { from, .. } => {
                    Span::Scores { from: std::mem::replace(from, score), to: format!("({score:?}"), skip: 0 }
                }
            });
        }
        spans.push(rest);
        Ok(spans)
    }

    /// The next members, which are taken off the span. There are none at its end.
    pub fn page(&self, connection: &mut Connection, span: &mut Span) -> Result<Vec<Member>> {
        match span {
            Span::Text { from, to } => {
                let page: Vec<Member> = cmd("ZRANGEBYLEX")
                    .arg(&self.name)
                    .arg(&*from)
                    .arg(&*to)
                    .arg(("LIMIT", 0, BATCH_ROWS))
                    .query(connection)?;
                page.last().inspect(|last| *from = [b"(", &last[..]].concat());
                Ok(page)
            }
            Span::Scores { from, to, skip } => {
                // Only the last score is needed, and those of a whole page would take longer than its rows.
                let limit = ("LIMIT", *skip, BATCH_ROWS);
                let page: Vec<Member> =
                    cmd("ZRANGEBYSCORE").arg(&self.name).arg(*from).arg(&*to).arg(limit).query(connection)?;
                let Some(last) = page.last() else { return Ok(page) };
                let score: Option<f64> = cmd("ZSCORE").arg(&self.name).arg(last).query(connection)?;
                // If that member has just been removed, the page is read again.
                let Some(score) = score else { return self.page(connection, span) };
                let mut ranks = pipe();
                ranks
                    .atomic()
                    .cmd("ZRANK")
                    .arg(&self.name)
                    .arg(last)
                    .cmd("ZCOUNT")
                    .arg(&self.name)
                    .arg("-inf")
                    .arg(format!("({score:?}"));
                let (Some(rank), below): (Option<usize>, usize) = ranks.query(connection)? else {
                    return self.page(connection, span);
                };
                (*from, *skip) = (score, (rank + 1).saturating_sub(below));
                Ok(page)
            }
        }
    }

    /// Removes the index and its rows, with whatever `more` adds for each. The index is set aside first, so that
    /// nobody reads a part of the table, and so that the next try can finish what a failure leaves.
    pub fn drop_rows(&self, connection: &mut Connection, more: impl Fn(&mut Pipeline, &[u8])) -> Result<()> {
        let dropping = self.beside("dropping");
        dropping.drain(connection, &more)?;
        if self.exists(connection)? {
            cmd("RENAME").arg(&self.name).arg(&dropping.name).exec(connection)?;
        }
        dropping.drain(connection, &more)
    }

    pub fn drain(&self, connection: &mut Connection, more: &impl Fn(&mut Pipeline, &[u8])) -> Result<()> {
        loop {
            let page: Vec<Member> = cmd("ZRANGE").arg(&self.name).arg(0).arg(BATCH_ROWS - 1).query(connection)?;
            if page.is_empty() {
                return Ok(());
            }
            let (mut removals, rows) = (pipe(), Vec::from_iter(page.iter().map(|member| self.row(member))));
            rows.iter().for_each(|row| more(&mut removals, row));
            removals.cmd("UNLINK").arg(rows).cmd("ZREM").arg(&self.name).arg(page).exec(connection)?;
        }
    }
}
