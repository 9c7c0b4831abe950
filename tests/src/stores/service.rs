//! A store of a test's own.

use std::fs::{self, File};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use crate::support::{Folder, Outcome, eventually, repository};

pub const PASSWORD: &str = "hunter2-s3cret";
/// Any user but root, as which PostgreSQL does not start.
const NOBODY: u32 = 65534;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Sqlite,
    Postgres,
    Redis,
    MongoDb,
    S3,
}

pub const DATABASES: [Kind; 4] = [Kind::Sqlite, Kind::Postgres, Kind::Redis, Kind::MongoDb];

impl Kind {
    fn program(self) -> Option<PathBuf> {
        program(["", "postgres", "redis-server", "mongod", "weed"][self as usize])
    }

    pub fn is_installed(self) -> bool {
        self == Self::Sqlite || self.program().is_some()
    }
}

/// Looks on the path, where Debian keeps PostgreSQL, and where `.ci/run` installs.
fn program(name: &str) -> Option<PathBuf> {
    let of_debian =
        fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|entry| entry.path().join("bin"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = of_debian.chain(std::env::split_paths(&path)).chain([repository().join("target/services/bin")]);
    folders.map(|folder| folder.join(name)).find(|file| file.is_file())
}

/// Below the ports that the system gives out, so that no other test's socket takes it while a server is down.
pub fn free_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let candidates =
        std::iter::repeat_with(|| 11_000 + (std::process::id() % 9 * 1000) as u16 + NEXT.fetch_add(1, Relaxed) % 1000);
    // SeaweedFS takes the port 10,000 higher too.
    candidates
        .take(1000)
        .find(|&port| [port, port + 10_000].iter().all(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()))
        .unwrap()
}

/// It is stopped when it is dropped.
pub struct Service {
    pub kind: Kind,
    pub port: u16,
    pub folder: Folder,
    command: Option<Command>,
    process: Option<Child>,
}

impl Service {
    pub fn start(kind: Kind) -> Self {
        Self::start_in(Folder::new(), kind, "")
    }

    /// `flags` are the server's own, with `PORT` for its port. Paths start from the folder.
    pub fn start_in(folder: Folder, kind: Kind, flags: &str) -> Self {
        let port = free_port();
        let mut service = Self { kind, port, folder, command: None, process: None };
        let usual = match kind {
            Kind::Sqlite => return service,
            Kind::Postgres => {
                fs::set_permissions(service.folder.path(""), fs::Permissions::from_mode(0o777)).unwrap();
                service.folder.write("password", PASSWORD);
                let line = "-D data -U ana --pwfile password --auth scram-sha-256 -E UTF8 --locale C --no-sync";
                Outcome::of(&mut service.command(program("initdb").unwrap(), line)).succeeded();
                "-D data -p PORT -h 127.0.0.1 -c unix_socket_directories= -c fsync=off".into()
            }
            Kind::Redis => {
                format!("--port PORT --bind 127.0.0.1 --requirepass {PASSWORD} --appendonly yes --appendfsync no")
            }
            Kind::MongoDb => {
                "--port PORT --bind_ip 127.0.0.1 --dbpath . --nounixsocket --wiredTigerCacheSizeGB 0.25".into()
            }
            Kind::S3 => {
                let identity =
                    format!(r#""name": "ana", "credentials": [{{"accessKey": "ana", "secretKey": "{PASSWORD}"}}]"#);
                service.folder.write("s3.json", format!(r#"{{"identities": [{{{identity}, "actions": ["Admin"]}}]}}"#));
                let others =
                    ["master", "volume", "filer"].map(|part| format!("-{part}.port={}", free_port())).join(" ");
                let own = "-s3 -s3.port=PORT -s3.config=s3.json -s3.port.iceberg=0 -master.telemetry=false";
                format!(
                    "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.volumeSizeLimitMB=64 -volume.max=32 {others} {own}"
                )
            }
        };
        let line = format!("{usual} {flags}").replace("PORT", &port.to_string());
        service.command = Some(service.command(kind.program().unwrap(), &line));
        service.restart();
        service
    }

    /// A Redis sentinel, by the folder's `sentinel.conf`.
    pub fn sentinel(folder: Folder) -> Self {
        let mut service = Self { kind: Kind::Redis, port: free_port(), folder, command: None, process: None };
        let line = format!("sentinel.conf --sentinel --bind 127.0.0.1 --port {}", service.port);
        service.process = service.command(Kind::Redis.program().unwrap(), &line).spawn().ok();
        eventually(|| TcpStream::connect(("127.0.0.1", service.port)).ok());
        service
    }

    fn command(&self, program: PathBuf, line: &str) -> Command {
        let (mut command, log) = (Command::new(program), File::create(self.folder.path("log")).unwrap());
        command.args(line.split_whitespace()).current_dir(self.folder.path("")).process_group(0);
        command.stdout(log.try_clone().unwrap()).stderr(log);
        if self.kind == Kind::Postgres && self.folder.path("").metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    /// Starts the server on its data, and waits until it answers.
    pub fn restart(&mut self) {
        let mut process = self.command.as_mut().unwrap().spawn().unwrap();
        eventually(|| {
            assert!(process.try_wait().unwrap().is_none(), "the server ended: {}", self.folder.read("log"));
            TcpStream::connect(("127.0.0.1", self.port)).ok()?;
            let log = self.folder.read("log");
            match self.kind {
                Kind::Postgres => self.try_psql("SELECT").code == Some(0),
                Kind::Redis => log.rfind("Ready to accept") > log.rfind("Redis is starting"),
                Kind::S3 => {
                    self.curl("bucket", "-X PUT").code.is_some()
                        && self.curl("bucket/_ready", "-X PUT -d yes").code == Some(0)
                }
                _ => true,
            }
            .then_some(())
        });
        self.process = Some(process);
    }

    /// Ends the server with no warning.
    pub fn kill(&mut self) {
        let Some(mut process) = self.process.take() else { return };
        // PostgreSQL's backends have sessions of their own. This signal ends them all at once.
        crate::server::send_signal(if self.kind == Kind::Postgres { "QUIT" } else { "KILL" }, process.id());
        process.wait().unwrap();
    }

    /// The URL of the database, with no `?`.
    pub fn database_at(&self, port: u16) -> String {
        match self.kind {
            Kind::Sqlite => format!("sqlite:{}", self.folder.path("graph.db").display()),
            Kind::Postgres => format!("postgres://ana:{PASSWORD}@127.0.0.1:{port}/postgres"),
            Kind::Redis => format!("redis://:{PASSWORD}@127.0.0.1:{port}/1"),
            Kind::MongoDb => format!("mongodb://127.0.0.1:{port}/graphs"),
            Kind::S3 => format!("s3://ana:{PASSWORD}@bucket"),
        }
    }

    pub fn database(&self) -> String {
        self.database_at(self.port)
    }

    /// The URL of a table or a file, by way of a port.
    pub fn url_at(&self, port: u16, name: &str) -> String {
        let database = self.database_at(port);
        match self.kind {
            Kind::MongoDb => {
                format!("{database}?directConnection=true&serverSelectionTimeoutMS=3000&collection={name}")
            }
            Kind::S3 => format!("{database}/{name}?endpoint=http://127.0.0.1:{port}"),
            _ => format!("{database}?table={name}"),
        }
    }

    pub fn url(&self, name: &str) -> String {
        self.url_at(self.port, name)
    }

    fn try_psql(&self, sql: &str) -> Outcome {
        Outcome::of(Command::new(program("psql").unwrap()).args(["-XqAt", "-c", sql, &self.database()]))
    }

    #[track_caller]
    pub fn psql(&self, sql: &str) -> String {
        self.try_psql(sql).succeeded().stdout.trim_end().into()
    }

    /// What `redis-cli` prints for these lines, with a blank for each line break.
    pub fn redis_cli(&self, commands: &str) -> String {
        self.folder.write("commands", commands);
        let mut cli = Command::new(program("redis-cli").unwrap());
        cli.args(["-p", &self.port.to_string(), "-n", "1"]).env("REDISCLI_AUTH", PASSWORD);
        Outcome::of(cli.stdin(File::open(self.folder.path("commands")).unwrap()))
            .succeeded()
            .stdout
            .trim_end()
            .replace('\n', " ")
    }

    pub fn curl(&self, path: &str, flags: &str) -> Outcome {
        let mut curl = Command::new("curl");
        curl.args(["-sSf", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3", "-u", &format!("ana:{PASSWORD}")]);
        curl.args(["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]).args(flags.split_whitespace());
        Outcome::of(curl.arg(format!("http://127.0.0.1:{}/{path}", self.port)).current_dir(self.folder.path("")))
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A folder with `ca.pem`, which vouches for `server.pem`, whose key is `server.key`. `both.pem` has those two, and
/// `other.pem` is an authority that vouches for nothing.
pub fn with_certificates() -> Folder {
    let folder = Folder::new();
    let request = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    let server = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    for (name, more) in [("ca", ""), ("other", ""), ("server", server)] {
        let line = format!("{request} -subj /CN={name} -keyout {name}.key -out {name}.pem {more}");
        Outcome::of(Command::new("openssl").args(line.split_whitespace()).current_dir(folder.path(""))).succeeded();
    }
    folder.write("both.pem", folder.read("server.pem") + &folder.read("server.key"));
    // PostgreSQL insists on owning its key. Only root has to give it away, and only root can.
    _ = std::os::unix::fs::chown(folder.path("server.key"), Some(NOBODY), None);
    folder
}
