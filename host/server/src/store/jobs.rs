//! The rows of jobs.

use std::time::Duration;

use graphhost_api::{ErrorKind, Job, JobRequest, Standing, State};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::value::RawValue;

use super::uploads::details_of;
use super::{Caller, Key, Shelf, Store, check_storage, now, stored_by, timestamp, tokens};
use crate::error::{Error, Result};

/// Longer parameters are not repeated in every status.
const LONGEST_PARAMS: usize = 4 << 10;

/// A job that has yet to end.
#[derive(Clone)]
pub struct Unfinished {
    pub id: Key,
    pub owner: Caller,
    pub memory: usize,
}

pub struct NewJob {
    pub job: Unfinished,
    pub request: JobRequest,
    pub algorithm: Option<Key>,
    pub graph: Key,
}

/// All that is kept of a job that has ended.
#[derive(Clone, Default)]
pub struct Ended {
    pub standing: Standing,
    pub started: Option<u64>,
    pub events: Option<String>,
    pub stats: Option<String>,
    /// The result, if it is small. Otherwise it is in the job's object.
    pub result: Option<Vec<u8>>,
    pub result_bytes: u64,
}

const COLUMNS: &str =
    "id, state, error, is_usage_error, algorithm, graph, params, memory, submitted, started, finished";

fn job(row: &Row, keep: Option<Duration>) -> Result<Job> {
    let json = |name: &str| Ok::<_, Error>(row.get::<_, Option<String>>(name)?.map(RawValue::from_string).transpose()?);
    let (state, finished): (String, Option<u64>) = (row.get("state")?, row.get("finished")?);
    let kind = |is_usage| if is_usage { ErrorKind::Usage } else { ErrorKind::Run };
    Ok(Job {
        id: row.get("id")?,
        state: State::deserialize(IntoDeserializer::<serde_json::Error>::into_deserializer(state))?,
        error: row.get("error")?,
        error_kind: row.get::<_, Option<bool>>("is_usage_error")?.map(kind),
        algorithm: row.get("algorithm")?,
        graph: row.get("graph")?,
        params: json("params")?,
        memory: row.get("memory")?,
        progress: None,
        stats: json("stats")?,
        submitted_at: timestamp(row.get("submitted")?),
        started_at: row.get::<_, Option<u64>>("started")?.map(timestamp),
        finished_at: finished.map(timestamp),
        expires_at: finished.zip(keep).map(|(end, keep)| timestamp(end.saturating_add(milliseconds(keep)))),
    })
}

fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

fn find(connection: &Connection, owner: &str, id: &str, keep: Option<Duration>) -> Result<Job> {
    let mut statement =
        connection.prepare_cached(&format!("SELECT {COLUMNS}, stats FROM jobs WHERE id = ? AND owner = ?"))?;
    let found = statement.query_and_then([id, owner], |row| job(row, keep))?.next();
    found.unwrap_or_else(|| Err(Error::missing("job", id)))
}

fn check_room(connection: &Connection, owner: &Caller, max_queue: usize, bytes: u64) -> Result<()> {
    let counts = "SELECT count(*), count(*) FILTER (WHERE owner = ?) FROM jobs WHERE finished IS NULL";
    let (all, own): (usize, usize) =
        connection.prepare_cached(counts)?.query_one([&owner.name], |row| row.try_into())?;
    if let Some(most) = owner.quota.jobs.filter(|&most| own >= most) {
        return Err(Error::too_many(format!(
            "this token's quota is {most} unfinished jobs; wait for one, or cancel it"
        )));
    } else if all >= max_queue {
        return Err(Error::too_many(format!("the server's queue is full, with {all} jobs; try again later")));
    }
    check_storage(owner, stored_by(connection, &owner.name)?, bytes, "the job")
}

impl Store {
    /// Adds a job to the queue, and calls `then` once that is on the disk.
    pub async fn add_job(&self, new: NewJob, max_queue: usize, then: impl FnOnce() + Send + 'static) -> Result<Job> {
        let NewJob { job: Unfinished { id, owner, memory }, request, algorithm, graph } = new;
        let params = Some(serde_json::to_string(&request.params)?).filter(|json| json.len() <= LONGEST_PARAMS);
        let json = serde_json::to_string(&request)?;
        let add = move |connection: &Connection| {
            check_room(connection, &owner, max_queue, json.len() as u64)?;
            for object in algorithm.iter().chain([&graph]) {
                if !connection.prepare_cached("SELECT 1 FROM uploads WHERE object = ?")?.exists([object])? {
                    return Err(Error::conflict("the job's graph or algorithm has just been deleted"));
                }
            }
            let insert = "INSERT INTO jobs (id, owner, algorithm, graph, algorithm_object, graph_object, memory, bytes, submitted, params)
                          VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
            let row = (
                &id,
                &owner.name,
                request.algorithm,
                request.graph,
                algorithm,
                graph,
                memory,
                json.len(),
                now(),
                params,
            );
            let number = connection.prepare_cached(insert)?.insert(row)?;
            connection
                .prepare_cached("INSERT INTO job_contents (number, request) VALUES (?, ?)")?
                .execute((number, json))?;
            find(connection, &owner.name, id.as_str(), None)
        };
        let start = |job| {
            then();
            job
        };
        self.database.write_then(add, start).await
    }

    /// Oldest first.
    pub async fn unfinished_jobs(&self) -> Result<Vec<Unfinished>> {
        let list = |connection: &Connection| {
            let mut statement =
                connection.prepare("SELECT id, owner, memory FROM jobs WHERE finished IS NULL ORDER BY number")?;
            let job = |row: &Row| {
                let owner = tokens::caller(connection, &row.get::<_, String>(1)?)?;
                Ok(Unfinished { id: row.get(0)?, owner, memory: row.get(2)? })
            };
            statement.query_and_then([], job)?.collect()
        };
        self.database.read(list).await
    }

    /// A job's request, the object of its algorithm unless that is bundled, and its graph.
    pub async fn job_order<G: Shelf>(&self, id: &Key) -> Result<(JobRequest, Option<Key>, Key, G)> {
        let id = id.clone();
        let read = move |connection: &Connection| {
            let select = "SELECT request, algorithm_object, graph_object FROM jobs JOIN job_contents USING (number) WHERE id = ?";
            let (request, algorithm, graph): (String, _, Key) =
                connection.prepare_cached(select)?.query_one([id], |row| row.try_into())?;
            let details = details_of(connection, &graph)?;
            Ok((serde_json::from_str(&request)?, algorithm, graph, details))
        };
        self.database.read(read).await
    }

    pub async fn end_job(&self, job: &Unfinished, ended: Ended) -> Result<()> {
        let Unfinished { id, owner, .. } = job.clone();
        let end = move |connection: &Connection| {
            let Ended { standing: Standing { state, error, error_kind }, started, events, stats, result, result_bytes } =
                ended;
            let bytes = result_bytes
                + [&events, &stats].iter().map(|text| text.as_ref().map_or(0, String::len) as u64).sum::<u64>();
            if bytes > 0 {
                check_storage(&owner, stored_by(connection, &owner.name)?, bytes, "the result")?;
            }
            let update =
                "UPDATE jobs SET state = ?, error = ?, is_usage_error = ?, started = ?, finished = ?, stats = ?,
                          bytes = bytes + ?, has_folder = ? WHERE id = ? RETURNING number";
            let (is_usage, has_folder) =
                (error_kind.map(|kind| kind == ErrorKind::Usage), result_bytes > 0 && result.is_none());
            let row = params![state.name(), error, is_usage, started, now(), stats, bytes, has_folder, id];
            let number: i64 = connection.prepare_cached(update)?.query_one(row, |row| row.get(0))?;
            let contents = "UPDATE job_contents SET result = ?, events = ? WHERE number = ?";
            connection.prepare_cached(contents)?.execute((result, events, number))?;
            Ok(())
        };
        self.database.write(end).await
    }

    pub async fn job(&self, caller: &Caller, id: &str, keep: Option<Duration>) -> Result<Job> {
        let (owner, id) = (caller.name.clone(), id.to_owned());
        self.database.read(move |connection| find(connection, &owner, &id, keep)).await
    }

    /// Newest first. A running job is listed as queued.
    pub async fn jobs(
        &self,
        caller: &Caller,
        state: Option<State>,
        before: Option<String>,
        limit: usize,
        keep: Option<Duration>,
    ) -> Result<Vec<Job>> {
        let owner = caller.name.clone();
        let list = move |connection: &Connection| {
            let number = |id: String| {
                let found =
                    connection.query_one("SELECT number FROM jobs WHERE id = ? AND owner = ?", (&id, &owner), |row| {
                        row.get(0)
                    });
                found.optional()?.ok_or_else(|| Error::missing("job", &id))
            };
            let before: i64 = before.map_or(Ok(i64::MAX), number)?;
            let mut statement = connection.prepare_cached(&format!(
                "SELECT {COLUMNS}, NULL AS stats FROM jobs WHERE owner = ? AND number < ? AND state = coalesce(?, state)
                 ORDER BY number DESC LIMIT ?"
            ))?;
            statement.query_and_then((&owner, before, state.map(State::name), limit), |row| job(row, keep))?.collect()
        };
        self.database.read(list).await
    }

    /// The events of a job that has ended, as JSON.
    pub async fn job_events(&self, id: &str) -> Result<Option<String>> {
        self.job_content("SELECT events FROM jobs JOIN job_contents USING (number) WHERE id = ?", id).await
    }

    /// The result of a job, if it is a small one.
    pub async fn small_result(&self, id: &str) -> Result<Option<Vec<u8>>> {
        self.job_content("SELECT result FROM jobs JOIN job_contents USING (number) WHERE id = ?", id).await
    }

    async fn job_content<T: rusqlite::types::FromSql + Send + 'static>(
        &self,
        select: &'static str,
        id: &str,
    ) -> Result<T> {
        let id = id.to_owned();
        let read = move |connection: &Connection| {
            let found = connection.prepare_cached(select)?.query_one([&id], |row| row.get(0)).optional()?;
            found.ok_or_else(|| Error::missing("job", &id))
        };
        self.database.read(read).await
    }

    /// Deletes a job that has ended.
    pub async fn delete_job(&self, id: &str) -> Result<()> {
        match self.delete_jobs("id = ? AND finished IS NOT NULL", id.to_owned()).await? {
            0 => Err(Error::missing("job", id)),
            _ => Ok(()),
        }
    }

    /// Deletes some of the jobs that ended longer ago than `keep`, and says how many.
    pub async fn expire_jobs(&self, keep: Duration) -> Result<usize> {
        let oldest = "number IN (SELECT number FROM jobs WHERE finished < ? LIMIT 500)";
        self.delete_jobs(oldest, now().saturating_sub(milliseconds(keep))).await
    }

    async fn delete_jobs(
        &self,
        condition: &'static str,
        value: impl rusqlite::ToSql + Send + 'static,
    ) -> Result<usize> {
        let delete = move |connection: &Connection| {
            let mut statement =
                connection.prepare_cached(&format!("DELETE FROM jobs WHERE {condition} RETURNING id"))?;
            let ids = statement.query_map([value], |row| row.get(0))?.collect::<Result<Vec<Key>, _>>()?;
            // It frees a page for each row that is stepped through.
            connection.pragma_query(None, "incremental_vacuum", |_| Ok(()))?;
            Ok(ids)
        };
        let ids = self.database.write(delete).await?;
        let count = ids.len();
        self.discard(ids).await;
        Ok(count)
    }
}
