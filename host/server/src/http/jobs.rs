//! `/jobs`.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use graphhost_api::{Job, JobRequest, JobsQuery, WaitQuery};

use super::extract::{Id, JsonBody, Query};
use super::{Shared, check_open, located};
use crate::error::Result;
use crate::store::Caller;

/// Queue a job
///
/// Once this is answered, the job is on the disk and survives a restart.
#[utoipa::path(post, path = "/jobs", tag = "jobs", request_body = JobRequest,
    responses((status = ACCEPTED, description = "The job", body = Job)))]
pub async fn submit_job(State(app): Shared, caller: Caller, body: JsonBody<JobRequest>) -> Result<impl IntoResponse> {
    check_open(&app)?;
    let job = app.submit(&caller, body.value).await?;
    Ok((StatusCode::ACCEPTED, located("jobs", &job.id), Json(job)))
}

/// List this token's jobs, newest first
#[utoipa::path(get, path = "/jobs", tag = "jobs", params(JobsQuery),
    responses((status = OK, description = "The jobs", body = Vec<Job>)))]
pub async fn list_jobs(State(app): Shared, caller: Caller, Query(query): Query<JobsQuery>) -> Result<Json<Vec<Job>>> {
    app.list_jobs(&caller, query).await.map(Json)
}

/// Get a job
#[utoipa::path(get, path = "/jobs/{id}", tag = "jobs", params(("id" = String, Path), WaitQuery),
    responses((status = OK, description = "The job", body = Job)))]
pub async fn get_job(
    State(app): Shared,
    caller: Caller,
    Id(id): Id,
    Query(query): Query<WaitQuery>,
) -> Result<Json<Job>> {
    if let Some(patience) = query.wait {
        let _transfer = app.transfers.begin(&caller)?;
        app.wait_for(&caller, &id, patience.0).await;
    }
    app.job(&caller, &id).await.map(Json)
}

/// Cancel a job
///
/// The answer comes when it has stopped. A job that had ended stays as it was.
#[utoipa::path(post, path = "/jobs/{id}/cancel", tag = "jobs", params(("id" = String, Path)),
    responses((status = OK, description = "The job", body = Job)))]
pub async fn cancel_job(State(app): Shared, caller: Caller, Id(id): Id) -> Result<Json<Job>> {
    app.cancel(&caller, &id).await.map(Json)
}

/// Delete a job and its result
///
/// One that has not ended is cancelled first.
#[utoipa::path(delete, path = "/jobs/{id}", tag = "jobs", params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "It is gone")))]
pub async fn delete_job(State(app): Shared, caller: Caller, Id(id): Id) -> Result<StatusCode> {
    app.cancel(&caller, &id).await?;
    app.store.delete_job(&id).await.map(|()| StatusCode::NO_CONTENT)
}
