//! What the drivers that use the network share.

use std::sync::{LazyLock, Once};
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

/// For a server to take a connection.
pub(crate) const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
/// For a server that should answer at once, or for any sign that a connection is alive.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// Runs the tasks that a driver keeps in the background.
pub(crate) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    choose_cryptography();
    let runtime = Builder::new_multi_thread().worker_threads(2).thread_name("graphhost-store").enable_all().build();
    runtime.expect("two threads can be started")
});

/// A build may have two providers for rustls, which then picks none.
pub(crate) fn choose_cryptography() {
    static CHOSEN: Once = Once::new();
    CHOSEN.call_once(|| _ = rustls::crypto::aws_lc_rs::default_provider().install_default());
}
