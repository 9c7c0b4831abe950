//! A server of a test's own, and calls to it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};
use ureq::{Agent, AsSendBody};

use crate::sandbox::UNRULY;
use crate::support::{Folder, Outcome, eventually, scratch, wait};

const TOKEN: &str = "the-operator's-token";
pub const EDGES: &str = "source,target,weight\na,b,1\nb,c,2\nc,a,3\nc,d,4\ne,f,5\n";

/// It is killed when it is dropped. It derefs to its operator.
pub struct Server {
    pub folder: Folder,
    pub url: String,
    pub operator: Caller,
    process: Child,
}

impl Server {
    pub fn start(flags: &str) -> Self {
        Self::start_in(Folder::new(), flags)
    }

    pub fn start_in(folder: Folder, flags: &str) -> Self {
        // Servers that share machine code start sooner.
        let cache = scratch().join("server-cache");
        [&cache, &folder.path("data")].iter().for_each(|path| fs::create_dir_all(path).unwrap());
        std::os::unix::fs::symlink(cache, folder.path("data/cache")).unwrap();
        let (process, url) = spawn(&folder, "127.0.0.1:0", flags);
        Self { folder, operator: Caller::new(&url, TOKEN), url, process }
    }

    /// Starts it again, once it has ended, on the same port.
    pub fn restart(&mut self, flags: &str) {
        self.process = spawn(&self.folder, self.url.trim_start_matches("http://"), flags).0;
        self.operator = Caller::new(&self.url, TOKEN);
    }

    pub fn signal(&self, signal: &str) {
        send_signal(signal, self.process.id());
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        wait(&mut self.process).code()
    }

    pub fn workers(&self) -> Vec<u32> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.process.id())).unwrap().flatten();
        let children: String =
            threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
        children.split_whitespace().map(|pid| pid.parse().unwrap()).collect()
    }

    pub fn objects(&self) -> usize {
        fs::read_dir(self.folder.path("data/objects")).unwrap().count()
    }

    /// The holder of a new token. `line` is its name and its quotas.
    pub fn user(&self, line: &str) -> Caller {
        Caller::new(&self.url, self.folder.run(&format!("token create {line} --data data")).succeeded().stdout.trim())
    }

    /// Runs a command in a folder with `--server`.
    pub fn run(&self, folder: &Folder, line: &str) -> Outcome {
        Outcome::of(self.aim(&mut folder.command(&format!("{line} --server {}", self.url))))
    }
}

pub fn send_signal(signal: &str, process: u32) {
    assert!(Command::new("sh").arg("-c").arg(format!("kill -{signal} {process}")).status().unwrap().success());
}

fn spawn(folder: &Folder, address: &str, flags: &str) -> (Child, String) {
    let mut command = folder.command(&format!("serve --data data --listen {address} {flags}"));
    let (process, link) = announced(folder, command.env("GRAPHHOST_TOKEN", TOKEN));
    (process, link.trim_end_matches('/').to_owned())
}

/// Starts a server, and gives the link that it prints.
pub fn announced(folder: &Folder, command: &mut Command) -> (Child, String) {
    let log = File::options().create(true).append(true).open(folder.path("server.log")).unwrap();
    let (mut process, mut line) = (command.stdout(Stdio::piped()).stderr(log).spawn().unwrap(), String::new());
    BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
    let link = line.split_whitespace().last().map(String::from);
    (process, link.unwrap_or_else(|| panic!("the server did not start: {}", folder.read("server.log"))))
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Deref for Server {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.operator
    }
}

pub struct Caller {
    agent: Agent,
    url: String,
    pub token: String,
}

impl Caller {
    pub fn new(url: &str, token: &str) -> Self {
        let agent = Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
        Self { agent, url: url.into(), token: token.into() }
    }

    /// Gives a command this token.
    pub fn aim<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("GRAPHHOST_TOKEN", &self.token)
    }

    /// A path is under the API's root unless it starts with a slash.
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: impl AsSendBody) -> Answer {
        let root = if path.starts_with('/') { "" } else { "/api/v1/" };
        let mut request = Request::builder().method(method).uri(format!("{}{root}{path}", self.url));
        if !self.token.is_empty() {
            request = request.header("authorization", format!("Bearer {}", self.token));
        }
        let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let (head, mut body) = self.agent.run(request.body(body).unwrap()).unwrap().into_parts();
        Answer {
            status: head.status.as_u16(),
            headers: head.headers,
            bytes: body.with_config().limit(1 << 30).read_to_vec().unwrap(),
        }
    }

    pub fn call(&self, method: &str, path: &str) -> Answer {
        self.send(method, path, &[], "")
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[], ())
    }

    pub fn post(&self, path: &str, body: impl AsSendBody) -> Answer {
        self.send("POST", path, &[], body)
    }

    /// Uploads a CSV file, and gives its id.
    pub fn graph(&self, rows: &str) -> String {
        self.post("graphs?name=edges.csv", rows).is(201).id()
    }

    pub fn unruly(&self) -> String {
        self.post("algorithms", UNRULY).is(201).id()
    }

    pub fn ask(&self, request: Value) -> Answer {
        self.post("jobs", request.to_string())
    }

    pub fn submit(&self, algorithm: &str, graph: &str) -> String {
        self.ask(json!({"algorithm": algorithm, "graph": graph})).is(202).id()
    }

    /// Submits a job that runs until it is cancelled.
    pub fn endless(&self, graph: &str) -> String {
        let request =
            json!({"algorithm": self.unruly(), "graph": graph, "params": {"fault": "loop"}, "call_timeout": "1h"});
        self.ask(request).is(202).id()
    }

    pub fn state(&self, job: &str) -> String {
        self.get(&format!("jobs/{job}")).is(200).json()["state"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn until(&self, job: &str, state: &str) {
        eventually(|| (self.state(job) == state).then_some(()));
    }

    /// The job once it has ended.
    pub fn ended(&self, job: &str) -> Value {
        self.get(&format!("jobs/{job}?wait=100s")).is(200).json()
    }

    /// The result of a job that is to succeed.
    #[track_caller]
    pub fn result(&self, job: &str, query: &str) -> Answer {
        self.ended(job);
        self.get(&format!("jobs/{job}/result?{query}")).is(200)
    }

    /// The data of all of a job's events.
    pub fn events(&self, job: &str) -> Vec<Value> {
        let stream = self.get(&format!("jobs/{job}/events")).is(200).text();
        stream
            .lines()
            .filter_map(|line| line.strip_prefix("data:"))
            .map(|data| serde_json::from_str(data).unwrap())
            .collect()
    }
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Answer {
    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    /// Asserts a problem document whose detail has each of `words`.
    #[track_caller]
    pub fn refused(self, status: u16, words: &[&str]) -> Self {
        let this = self.is(status);
        assert_eq!((this.header("content-type"), &this.json()["status"]), ("application/problem+json", &json!(status)));
        assert_has(&this.json()["detail"], words);
        this
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap()
    }

    pub fn id(&self) -> String {
        self.json()["id"].as_str().unwrap().into()
    }

    /// One field of each object in an array.
    pub fn each(&self, field: &str) -> Vec<String> {
        each(&self.json(), field)
    }
}

pub fn each(array: &Value, field: &str) -> Vec<String> {
    array.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
pub fn assert_has(text: &Value, words: &[&str]) {
    assert!(
        words.iter().all(|word| text.as_str().is_some_and(|text| text.contains(word))),
        "{words:?} are not all in {text}"
    );
}

/// A chain of so many edges, as CSV.
pub fn chain(edges: usize) -> String {
    (0..edges).fold("source,target\n".to_owned(), |rows, from| rows + &format!("{from},{}\n", from + 1))
}
