//! A browser of a test's own, driven by WebDriver as a person would use the page: by labels and texts.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use serde_json::{Value, json};
use ureq::Agent;

use super::site::Site;
use crate::support::{Folder, eventually};

pub struct Browser {
    /// For the files that it is given. Downloads go to `saved`.
    pub folder: Folder,
    pub site: Option<Site>,
    agent: Agent,
    session: String,
    driver: Child,
}

impl Browser {
    /// On the exported site, once the first sample is drawn.
    pub fn on_site() -> Self {
        let site = Site::start();
        let mut browser = Self::at(&site.url);
        browser.site = Some(site);
        browser
    }

    pub fn at(url: &str) -> Self {
        let folder = Folder::new();
        let mut driver = Command::new("chromedriver");
        let mut driver = driver
            .arg("--port=0")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("chromedriver is on the PATH");
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines
            .find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()))
            .unwrap();
        thread::spawn(|| lines.count());
        let mut args = vec![
            "--headless",
            "--window-size=1300,1000",
            "--enable-unsafe-swiftshader",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-quic",
            "--no-proxy-server",
        ];
        // Chromium's own sandbox does not start as root.
        args.extend((folder.path("").metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
        let options = json!({"args": args, "prefs": {"download.default_directory": folder.path("saved"), "profile.default_content_setting_values.automatic_downloads": 1}});
        let agent = Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
        let mut browser =
            Self { folder, site: None, agent, session: format!("http://127.0.0.1:{port}/session"), driver };
        let wishes = json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}}}});
        browser.session += &format!("/{}", browser.command("", wishes)["sessionId"].as_str().unwrap());
        browser.go(url);
        browser
    }

    fn attempt(&self, path: &str, body: Value) -> Result<Value, Value> {
        let mut response = self.agent.post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let value =
            serde_json::from_slice::<Value>(&response.body_mut().read_to_vec().unwrap()).unwrap()["value"].take();
        if response.status().is_success() { Ok(value) } else { Err(value["message"].clone()) }
    }

    #[track_caller]
    pub fn command(&self, path: &str, body: Value) -> Value {
        self.attempt(path, body).unwrap()
    }

    pub fn go(&self, url: &str) {
        self.command("/url", json!({"url": url}));
        self.done();
        self.drawn();
    }

    /// The value of a JavaScript expression.
    #[track_caller]
    pub fn value(&self, expression: &str) -> Value {
        self.command("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// The text of each element that a CSS selector finds.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        serde_json::from_value(
            self.value(&format!("[...document.querySelectorAll({})].map(found => found.innerText)", json!(selector))),
        )
        .unwrap()
    }

    /// Waits until some element that a selector finds has these words.
    #[track_caller]
    pub fn shows(&self, selector: &str, words: &str) {
        eventually(|| self.texts(selector).iter().any(|text| text.contains(words)).then_some(()));
    }

    #[track_caller]
    fn with_element(&self, xpath: &str, action: &str, body: &Value) {
        // An element can be replaced between being found and being used.
        eventually(|| {
            let found = self.attempt("/element", json!({"using": "xpath", "value": xpath})).ok()?;
            self.attempt(&format!("/element/{}/{action}", found.as_object()?.values().next()?.as_str()?), body.clone())
                .ok()
        });
    }

    #[track_caller]
    pub fn click_at(&self, xpath: &str) {
        self.with_element(xpath, "click", &json!({}));
    }

    /// A button or a checkbox.
    #[track_caller]
    pub fn click(&self, name: &str) {
        self.click_at(&format!("//button[text()='{name}' or @aria-label='{name}'] | //label[span='{name}']"));
    }

    #[track_caller]
    pub fn choose(&self, label: &str, text: &str) {
        self.click_at(&format!("//label[span='{label}']//option[.='{text}']"));
    }

    /// Replaces a field's text, and presses Enter.
    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) {
        self.keys(
            &format!("//label[span='{label}']/*[2] | //input[@aria-label='{label}']"),
            &format!("\u{e009}a\u{e000}{text}\u{e007}"),
        );
    }

    #[track_caller]
    pub fn keys(&self, xpath: &str, keys: &str) {
        self.with_element(xpath, "value", &json!({"text": keys}));
    }

    /// Chooses files of the folder with one of the page's file buttons.
    #[track_caller]
    pub fn give(&self, label: &str, names: &[&str]) {
        let paths: Vec<_> = names.iter().map(|name| self.folder.path(name).display().to_string()).collect();
        self.keys(&format!("//label[span='{label}']/input"), &paths.join("\n"));
    }

    /// Presses the pointer at one place from the middle of the drawing, and lets go at another.
    pub fn drag(&self, from: [i32; 2], to: [i32; 2]) {
        let origin = self.value("document.getElementById('graph')");
        let [start, end] = [from, to].map(|[x, y]| json!({"type": "pointerMove", "origin": origin, "x": x, "y": y}));
        let moves = json!([start, {"type": "pointerDown", "button": 0}, end, {"type": "pointerUp", "button": 0}]);
        self.command("/actions", json!({"actions": [{"type": "pointer", "id": "mouse", "actions": moves}]}));
    }

    fn settled(&self) -> [String; 2] {
        let status = "[document.getElementById('status')].map(status => [status?.dataset.state ?? 'busy', status?.innerText ?? ''])[0]";
        eventually(|| {
            Some(serde_json::from_value::<[String; 2]>(self.value(status)).unwrap())
                .filter(|[state, _]| state != "busy")
        })
    }

    /// Waits for the work to end well, and gives what the page says of it.
    #[track_caller]
    pub fn done(&self) -> String {
        let [state, text] = self.settled();
        assert_eq!(state, "done", "{text}");
        text
    }

    #[track_caller]
    pub fn failed(&self, words: &str) -> String {
        let [state, text] = self.settled();
        assert!(state == "failed" && text.contains(words), "{state}: {text}");
        text
    }

    /// Waits for a drawing, and gives the number of its vertices.
    pub fn drawn(&self) -> u64 {
        eventually(|| self.value("+document.querySelector('.stage').dataset.drawn").as_u64().filter(|&count| count > 0))
    }

    /// Takes the file that was downloaded.
    pub fn saved(&self) -> Vec<u8> {
        let is_whole = |path: &std::path::PathBuf| {
            path.extension().is_some_and(|end| end == "csv" || end == "png")
                && path.metadata().is_ok_and(|file| file.len() > 0)
        };
        let path = eventually(|| {
            fs::read_dir(self.folder.path("saved")).ok()?.flatten().map(|entry| entry.path()).find(is_whole)
        });
        let bytes = fs::read(&path).unwrap();
        fs::remove_file(path).map(|()| bytes).unwrap()
    }

    /// The whole result, once the work has ended.
    #[track_caller]
    pub fn csv(&self) -> String {
        self.done();
        self.click("CSV");
        String::from_utf8(self.saved()).unwrap()
    }
}

impl Drop for Browser {
    /// No test may leave an uncaught error or a breach of the page's policy behind.
    fn drop(&mut self) {
        let log = self.attempt("/se/log", json!({"type": "browser"})).unwrap_or_default();
        if thread::panicking() {
            eprintln!(
                "the page said {:?} and logged {log}",
                self.attempt(
                    "/execute/sync",
                    json!({"script": "return document.getElementById('status').innerText", "args": []})
                )
            );
        }
        _ = self.agent.delete(&self.session).call();
        _ = self.driver.kill().and_then(|()| self.driver.wait());
        let mut errors = log.as_array().into_iter().flatten().filter(|entry| entry["source"] != "network");
        assert!(thread::panicking() || errors.next().is_none(), "{log}");
    }
}
