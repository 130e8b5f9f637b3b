use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use super::download::{checksum, download};
use super::*;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const MODEL: [(&str, &str); 3] =
    [(TOKENIZER, "words"), (POOLING, "pooling"), ("onnx/model.onnx", "weights")];

/// A hub on loopback, with an empty cache.
struct Scene {
    home: TempDir,
    endpoint: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Scene {
    fn answering(answer: impl Fn(&str) -> String + Send + 'static) -> Self {
        Self::behind(|_| {}, answer)
    }

    /// A proxy that answers in the hub's place, after its handshake.
    fn behind(
        handshake: fn(&mut TcpStream),
        answer: impl Fn(&str) -> String + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                handshake(&mut stream);
                let head = read_head(&stream);
                log.lock().unwrap().push(head.join("\n"));
                stream.write_all(answer(&head[0]).as_bytes()).unwrap();
            }
        });
        Self { home: TempDir::new().unwrap(), endpoint, requests }
    }

    fn serving(files: &'static [(&str, &str)]) -> Self {
        Self::answering(move |request| serve(files, request))
    }

    fn download(&self, model: &str, extra: &[(&str, &str)]) -> Result<ModelFiles> {
        let base =
            [("HF_HOME", self.home.path().to_str().unwrap()), ("HF_ENDPOINT", &self.endpoint)];
        let hub = Hub::from_variables(|name| {
            base.iter()
                .chain(extra)
                .find(|(key, _)| *key == name)
                .map(|(_, value)| value.to_string())
        });
        download(&hub, &Repository::parse(model).unwrap(), &mut |_| {})
    }

    fn refusal(&self, model: &str, extra: &[(&str, &str)]) -> String {
        self.download(model, extra).unwrap_err().to_string()
    }
}

fn read_head(stream: &TcpStream) -> Vec<String> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).collect()
}

fn reply(status: u16, headers: &str, length: usize, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} -\r\nconnection: close\r\n{headers}content-length: {length}\r\n\r\n{body}"
    )
}

fn serve(files: &[(&str, &str)], request: &str) -> String {
    let Some((_, body)) = files.iter().find(|(file, _)| request.contains(&format!("/{file} ")))
    else {
        return reply(404, "", 0, "");
    };
    let etag = checksum(body.as_bytes(), |_| Ok(())).unwrap();
    let headers = format!("x-repo-commit: {COMMIT}\r\netag: \"{etag}\"\r\n");
    reply(200, &headers, body.len(), if request.starts_with("GET") { body } else { "" })
}

#[test]
fn a_setting_is_a_hub_name_or_a_folder() {
    let parse = |text| ModelSource::parse(text).map(|source| source.0);
    let hub = |name: &str, revision: &str| {
        Source::Hub(Repository { name: name.into(), revision: revision.into() })
    };
    assert_eq!(parse(" a/b-1.5 ").unwrap(), hub("a/b-1.5", "main"));
    assert_eq!(parse("a/b@v2").unwrap(), hub("a/b", "v2"));
    assert_eq!(parse("xenova/all-minilm-l6-v2").unwrap(), ModelSource::default().0);
    assert!(matches!(parse("~/models/e5").unwrap(), Source::Folder(path) if path.is_absolute()));
    for bad in ["", "minilm", "../up", "a/b/c", "a/..", "a/b@", "a/b?x", "https://host/a/b"] {
        assert!(matches!(parse(bad), Err(Error::ModelName(_))), "{bad}");
    }
}

#[test]
fn a_folder_without_a_model_says_what_it_needs() {
    let folder = TempDir::new().unwrap();
    let source = ModelSource::parse(folder.path().to_str().unwrap()).unwrap();
    assert!(source.download(|_| {}).unwrap_err().to_string().contains("needs tokenizer.json"));

    fs::write(folder.path().join(TOKENIZER), "").unwrap();
    fs::write(folder.path().join("model.onnx"), "").unwrap();
    assert_eq!(source.locate().unwrap().folder(), folder.path());
}

#[test]
fn a_download_fills_the_standard_cache_and_then_works_offline() {
    let scene = Scene::serving(&MODEL);
    let files = scene.download("a/b", &[("HF_TOKEN", "dummy")]).unwrap();

    let root = scene.home.path().join("hub/models--a--b");
    assert_eq!(files.folder, root.join("snapshots").join(COMMIT));
    assert_eq!(fs::read_to_string(root.join("refs/main")).unwrap(), COMMIT);
    for (file, content) in MODEL {
        assert_eq!(fs::read_to_string(files.folder.join(file)).unwrap(), content);
    }
    assert!(scene.requests.lock().unwrap().iter().all(|head| head.contains("Bearer dummy")));
    assert_eq!(scene.download("a/b", &[("HF_HUB_OFFLINE", "1")]).unwrap(), files);
}

#[cfg(unix)]
#[test]
fn damaged_weights_are_fetched_again() {
    let scene = Scene::serving(&MODEL);
    let files = scene.download("a/b", &[]).unwrap();
    fs::write(&files.weights, "wei").unwrap();

    scene.download("a/b", &[]).unwrap();
    assert_eq!(fs::read_to_string(files.weights).unwrap(), "weights");
}

#[test]
fn a_renamed_model_is_followed() {
    let scene = Scene::answering(|request| {
        match request.split(' ').nth(1).unwrap().strip_prefix("/a/old") {
            Some(rest) => reply(307, &format!("location: /a/new{rest}\r\n"), 0, ""),
            None => serve(&MODEL, request),
        }
    });
    assert!(scene.download("a/old", &[]).unwrap().weights.is_file());
}

#[test]
fn the_default_model_is_refused_unless_its_checksum_holds() {
    let scene = Scene::serving(&[(TOKENIZER, "not the pinned file")]);
    assert!(scene.refusal(DEFAULT_MODEL, &[("HF_TOKEN", "dummy")]).contains("wrong checksum"));

    let request = scene.requests.lock().unwrap().join("\n");
    assert!(request.contains(DEFAULT_REVISION) && !request.contains("dummy"));
    let blobs = scene.home.path().join("hub/models--Xenova--all-MiniLM-L6-v2/blobs");
    assert_eq!(fs::read_dir(blobs).unwrap().count(), 0);
}

#[test]
fn each_failure_names_its_cause_and_fix() {
    let status = |code| Scene::answering(move |_| reply(code, "", 0, "")).refusal("a/b", &[]);
    assert!(status(401).contains("HF_TOKEN"));
    assert!(status(404).contains("spelling"));
    assert!(status(503).contains("try again later"));
    assert!(status(200).contains("HF_ENDPOINT"));
    assert!(Scene::serving(&MODEL[..2]).refusal("a/b", &[]).contains("no weights"));
    assert!(Scene::answering(|_| String::new()).refusal("a/b", &[]).contains("HTTPS_PROXY"));
    let cut_short = Scene::answering(|_| reply(200, "", 100, "half"));
    assert!(cut_short.refusal(DEFAULT_MODEL, &[]).contains("broke off"));
}

#[test]
fn offline_mode_sends_nothing() {
    let scene = Scene::serving(&MODEL);
    assert!(scene.refusal("a/b", &[("HF_HUB_OFFLINE", "TRUE")]).contains("HF_HUB_OFFLINE"));
    assert!(scene.requests.lock().unwrap().is_empty());
}

#[test]
fn the_proxy_for_the_scheme_is_used_before_the_one_for_all() {
    let connect = |stream: &mut TcpStream| {
        assert!(read_head(stream)[0].starts_with("CONNECT"));
        stream.write_all(b"HTTP/1.1 200 -\r\n\r\n").unwrap();
    };
    let socks5 = |stream: &mut TcpStream| {
        for (asked, answer) in [(3, &[5, 0][..]), (10, &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])] {
            stream.read_exact(&mut vec![0; asked]).unwrap();
            stream.write_all(answer).unwrap();
        }
    };
    let [http, socks] = [connect, socks5].map(|it| Scene::behind(it, |asked| serve(&MODEL, asked)));
    let address = socks.endpoint.replace("http", "socks5");
    let (for_scheme, for_all) = (("http_proxy", &*http.endpoint), ("ALL_PROXY", &*address));

    for (variables, asked) in [
        (&[for_scheme, for_all][..], [false, true, false]),
        (&[for_all], [false, false, true]),
        (&[for_scheme, ("no_proxy", "example.org, 127.0.0.1")], [true, false, false]),
    ] {
        let hub = Scene::serving(&MODEL);
        hub.download("a/b", variables).unwrap();
        let was_asked = |it: &Scene| it.requests.lock().unwrap().drain(..).count() > 0;
        assert_eq!([&hub, &http, &socks].map(was_asked), asked, "{variables:?}");
    }
    let refusal =
        Scene::serving(&MODEL).refusal("a/b", &[("all_proxy", "ftp://me:hidden@127.0.0.1")]);
    assert!(refusal.contains("all_proxy") && !refusal.contains("hidden"), "{refusal}");
}

#[test]
fn the_default_hub_takes_the_https_proxy_with_its_login() {
    let hub = Hub::from_variables(|name| match name {
        "HTTPS_PROXY" => Some("http://me:p%40ss@127.0.0.1:3128".into()),
        "all_proxy" | "http_proxy" => Some("socks5://127.0.0.1:1080".into()),
        _ => None,
    });
    let proxy = hub.proxy.unwrap().unwrap();
    assert_eq!((proxy.port(), proxy.password()), (3128, Some("p@ss")));
}
