//! Serves a site from memory, to a lecture hall at once.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::future::ready;
use std::net::{Ipv4Addr, TcpListener};
use std::ops::{Bound, Range};
use std::time::Duration;

use anyhow::Result;
use backdoor_lab::site::Site;
use bytes::Bytes;
use headers::{
    AcceptRanges, CacheControl, ContentRange, ContentType, ETag, HeaderMapExt, Host, IfNoneMatch,
    IfRange,
};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio_io_timeout::TimeoutStream;
use tower_http::compression::predicate::{DefaultPredicate, NotForContentType, Predicate};
use tower_http::compression::{Compression, CompressionLevel};

/// A connection is closed when it has asked for nothing this long, or has taken nothing this long.
const IDLE: Duration = Duration::from_secs(20);
const STALLED: Duration = Duration::from_secs(120);
/// Between attempts to take a connection while no descriptor is free.
const PAUSE: Duration = Duration::from_millis(100);

type Files = BTreeMap<String, (Bytes, ETag)>;
type Response = hyper::Response<Full<Bytes>>;

/// Returns only if it cannot start.
pub fn run(listener: TcpListener, site: Site) -> Result<()> {
    let tagged = site.into_iter().map(|(path, bytes)| {
        let tag =
            format!("\"{}\"", records::sha256(&bytes)).parse().expect("a hash is a valid tag");
        (path, (bytes.into(), tag))
    });
    let files: &'static Files = Box::leak(Box::new(tagged.collect()));
    let service =
        tower::service_fn(move |request| ready(Ok::<_, Infallible>(respond(&request, files))));
    // Weights hardly compress.
    let worth_it = DefaultPredicate::new().and(NotForContentType::const_new("application/octet"));
    let service =
        Compression::new(service).quality(CompressionLevel::Precise(3)).compress_when(worth_it);

    listener.set_nonblocking(true)?;
    tokio::runtime::Runtime::new()?.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(PAUSE).await;
                continue;
            };
            stream.set_nodelay(true).ok();
            let mut stream = TimeoutStream::new(stream);
            stream.set_write_timeout(Some(STALLED));
            let service = TowerToHyperService::new(service.clone());
            let connection = hyper::server::conn::http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(IDLE)
                .serve_connection(TokioIo::new(Box::pin(stream)), service);
            // A visitor who leaves in the middle of a download is no error.
            tokio::spawn(connection);
        }
    })
}

fn plain(status: StatusCode, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response
}

fn respond(request: &Request<Incoming>, files: &Files) -> Response {
    let asked = request.headers();
    // Another site can point its own name at this machine, and would then be able to read the models.
    let is_here = |name: &str| name == "localhost" || name.parse::<Ipv4Addr>().is_ok();
    if !asked.typed_get::<Host>().is_some_and(|host| is_here(host.hostname())) {
        return plain(StatusCode::FORBIDDEN, "Use this machine's address in numbers, not a name.");
    }
    if ![Method::GET, Method::HEAD].contains(request.method()) {
        return plain(StatusCode::METHOD_NOT_ALLOWED, "");
    }
    let path = percent_encoding::percent_decode_str(request.uri().path()).decode_utf8_lossy();
    let path = Some(path.trim_start_matches('/')).filter(|path| !path.is_empty());
    let path = path.unwrap_or("index.html");
    let Some((bytes, tag)) = files.get(path) else {
        return plain(StatusCode::NOT_FOUND, "Not found.");
    };

    let length = bytes.len() as u64;
    let is_same =
        asked.typed_get::<IfRange>().is_none_or(|held| !held.is_modified(Some(tag), None));
    let range = asked.typed_get::<headers::Range>().filter(|_| is_same);
    let is_held =
        asked.typed_get::<IfNoneMatch>().is_some_and(|held| !held.precondition_passes(tag));
    let mut response = match range.map(|range| first_part(&range, length)) {
        _ if is_held => plain(StatusCode::NOT_MODIFIED, ""),
        None => plain(StatusCode::OK, bytes.clone()),
        Some(part) => {
            let body = bytes.slice(part.start as usize..part.end as usize);
            let range = (!part.is_empty()).then(|| ContentRange::bytes(part, length));
            let (status, range) = match range {
                Some(Ok(range)) => (StatusCode::PARTIAL_CONTENT, range),
                _ => (StatusCode::RANGE_NOT_SATISFIABLE, ContentRange::unsatisfied_bytes(length)),
            };
            let mut response = plain(status, body);
            response.headers_mut().typed_insert(range);
            response
        }
    };
    let headers = response.headers_mut();
    headers.typed_insert(ContentType::from(mime_guess::from_path(path).first_or_octet_stream()));
    headers.typed_insert(CacheControl::new().with_no_cache());
    headers.typed_insert(AcceptRanges::bytes());
    headers.typed_insert(tag.clone());
    response
}

/// Empty if it lies outside the file.
fn first_part(range: &headers::Range, length: u64) -> Range<u64> {
    let (start, end) = match range.satisfiable_ranges(length).next() {
        Some((Bound::Included(start), Bound::Included(last))) => (start, last.saturating_add(1)),
        Some((Bound::Included(start), _)) => (start, length),
        _ => (0, length),
    };
    start.min(end).min(length)..end.min(length)
}
