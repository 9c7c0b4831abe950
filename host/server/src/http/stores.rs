//! `/stores`, and writing a result to one.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use futures_util::stream;
use graphhost_api::{ExportRequest, Exported, Graph, ImportRequest, InputFlags, ResultQuery, StoreInfo};
use graphhost_job::stores::{Holds, TableOutput, Tables, write_snapshot};
use graphhost_job::{Part, for_store};
use tokio::sync::{mpsc, oneshot};

use super::download::{PIECE_BYTES, own_threads};
use super::extract::{Id, JsonBody, Query};
use super::results::find_result;
use super::upload::Intake;
use super::{Shared, check_open, located};
use crate::NamedStore;
use crate::catalogue::{GraphFiles, UploadedFile};
use crate::error::{Error, Result};
use crate::named_store::Table;
use crate::store::Caller;

/// List the stores that this token can use
#[utoipa::path(get, path = "/stores", tag = "stores", responses((status = OK, description = "The stores", body = Vec<StoreInfo>)))]
pub async fn list_stores(State(app): Shared, caller: Caller) -> Json<Vec<StoreInfo>> {
    Json(app.config.stores.iter().filter(|store| store.is_for(&caller)).map(NamedStore::info).collect())
}

/// Make a graph of a store's tables
///
/// The tables are copied as they are now, and the copy is kept as an upload is.
#[utoipa::path(post, path = "/stores/{id}/graphs", tag = "stores", params(("id" = String, Path, description = "Its name"), InputFlags),
    request_body = ImportRequest, responses((status = CREATED, description = "The graph", body = Graph)))]
pub async fn import_graph(
    State(app): Shared,
    caller: Caller,
    Id(id): Id,
    Query(flags): Query<InputFlags>,
    JsonBody { value: request, .. }: JsonBody<ImportRequest>,
) -> Result<impl IntoResponse> {
    let store = NamedStore::find(&app.config.stores, &caller, &id)?;
    let edges = store.table(request.table.as_deref())?;
    let vertices = request.vertex_table.as_deref().map(|table| store.table(Some(table))).transpose()?;
    let mut files = GraphFiles::to_be_read_with(&flags)?;
    let mut intake = Intake::begin(&app, &caller, &HeaderMap::new(), u64::MAX).await?;
    let (tables, thread) = (Arc::new(Tables::new(&app.download_budget)), own_threads(1)?);
    files.edges.push(copy(&thread, &tables, edges, Holds::Edges, &mut intake).await?);
    if let Some(vertices) = vertices {
        files.vertices.push(copy(&thread, &tables, vertices, Holds::Vertices, &mut intake).await?);
    }
    drop(tables);
    let graph = app.add_graph(&caller, files, intake.draft).await?;
    Ok((StatusCode::CREATED, located("graphs", &graph.id), Json(graph)))
}

struct Pieces(mpsc::Sender<Bytes>);

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Bytes::copy_from_slice(bytes)).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

async fn copy(
    thread: &rayon::ThreadPool,
    tables: &Arc<Tables>,
    table: Table,
    holds: Holds,
    intake: &mut Intake<'_>,
) -> Result<UploadedFile> {
    let ((sender, mut pieces), (tell, outcome)) = (mpsc::channel(4), oneshot::channel());
    let (tables, name) = (tables.clone(), format!("{}.avro", table.name));
    thread.spawn(move || {
        let mut out = BufWriter::with_capacity(PIECE_BYTES, Pieces(sender));
        let written = tables.open(&table.address, holds).and_then(|rows| write_snapshot(&*rows, &mut out));
        _ = tell.send(written.and_then(|()| Ok(out.flush()?)).map_err(|error| table.failure(error)));
    });
    let file =
        intake.save(&name, stream::poll_fn(|context| pieces.poll_recv(context).map(|piece| piece.map(Ok)))).await?;
    outcome.await.map_err(Error::internal)?.map(|()| file)
}

/// Write a result to a store
#[utoipa::path(post, path = "/jobs/{id}/export", tag = "stores", params(("id" = String, Path)), request_body = ExportRequest,
    responses((status = OK, description = "The table is in place", body = Exported)))]
pub async fn export_result(
    State(app): Shared,
    caller: Caller,
    Id(id): Id,
    JsonBody { value: request, .. }: JsonBody<ExportRequest>,
) -> Result<Json<Exported>> {
    check_open(&app)?;
    let ExportRequest { store, table, write_mode, part, top, carry } = request;
    let table = NamedStore::find(&app.config.stores, &caller, &store)?.writable_table(table.as_deref())?;
    let mode = write_mode.map_or(Ok(Default::default()), |mode| mode.parse()).map_err(Error::bad)?;
    let selection = for_store(ResultQuery { part, top, carry, ..ResultQuery::default() }.selection()?, Some(mode));
    let holds = if selection.part == Part::Vertices { Holds::Vertices } else { Holds::Edges };
    let (found, transfer) = (find_result(&app, &caller, &id).await?.1, app.transfers.begin(&caller)?);
    let ((tell, outcome), budget) = (oneshot::channel(), app.download_budget.clone());
    own_threads(1)?.spawn(move || {
        let write = || {
            let (result, output) = (found.open(&budget)?, TableOutput { address: table.address.clone(), mode, holds });
            let page = result.outcome().page(&selection, &budget)?;
            let written = output.check().and_then(|()| output.stage(&page.sheet(), &budget)?.commit());
            written.map(|()| Exported { rows: page.total }).map_err(|error| table.failure(error))
        };
        let written = write();
        drop(transfer);
        _ = tell.send(written);
    });
    outcome.await.map_err(Error::internal)?.map(Json)
}
