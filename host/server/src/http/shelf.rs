//! The calls that are the same for algorithms and for graphs.

/// Declares the handlers that delete, share and unshare one kind of upload.
macro_rules! shelf_handlers {
    ($details:ty, $tag:tt, $member:tt, $sharing:tt, $delete:ident, $share:ident, $unshare:ident) => {
        /// Delete one of this token's uploads
        ///
        /// It is refused while an unfinished job needs it. The results of finished jobs stay.
        #[utoipa::path(delete, path = $member, tag = $tag, params(("id" = String, Path)),
                                                    responses((status = NO_CONTENT, description = "It is gone")))]
        pub async fn $delete(State(app): Shared, caller: Caller, Id(id): Id) -> Result<StatusCode> {
            app.store.delete_upload::<$details>(&caller, id).await.map(|()| StatusCode::NO_CONTENT)
        }

        /// Let every token see and use one of this token's uploads
        #[utoipa::path(put, path = $sharing, tag = $tag, params(("id" = String, Path)),
                                                    responses((status = NO_CONTENT, description = "It is shared")))]
        pub async fn $share(State(app): Shared, caller: Caller, Id(id): Id) -> Result<StatusCode> {
            app.store.share_upload::<$details>(&caller, id, true).await.map(|()| StatusCode::NO_CONTENT)
        }

        /// Stop sharing an upload
        ///
        /// Other tokens keep the jobs that they have on it.
        #[utoipa::path(delete, path = $sharing, tag = $tag, params(("id" = String, Path)),
                                                    responses((status = NO_CONTENT, description = "It is private")))]
        pub async fn $unshare(State(app): Shared, caller: Caller, Id(id): Id) -> Result<StatusCode> {
            app.store.share_upload::<$details>(&caller, id, false).await.map(|()| StatusCode::NO_CONTENT)
        }
    };
}

pub(super) use shelf_handlers;
