//! Checks that event stream parsing is independent of chunk boundaries.
#![no_main]

use futures_util::{FutureExt, stream};
use mcpdesk_core::mcp::wire::{EventStream, StreamEvent, StreamPosition};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&size, bytes)) = bytes.split_first() else { return };
    let unchunked = read_events(bytes, bytes.len() + 1);
    let chunked = read_events(bytes, usize::from(size % 16) + 1);
    // Invalid UTF-8 terminates the stream and discards the events in the same chunk.
    assert!(str::from_utf8(bytes).is_err() || unchunked == chunked, "{unchunked:?} {chunked:?}");
});

fn read_events(bytes: &[u8], chunk_size: usize) -> Vec<String> {
    let chunks: Vec<_> = bytes.chunks(chunk_size).map(|chunk| std::io::Result::Ok(chunk.to_vec())).collect();
    let mut events =
        EventStream::new(http::Response::new(reqwest::Body::wrap_stream(stream::iter(chunks))).into());
    let (mut position, mut received) = (StreamPosition::default(), Vec::new());
    while let Ok(Some(event)) =
        events.read_event(&mut position).now_or_never().expect("reading an in-memory chunk should not block")
    {
        match event {
            StreamEvent::Messages(messages) => {
                received.extend(messages.into_iter().map(|message| message.text))
            }
            StreamEvent::Endpoint(url) => received.push(url),
            StreamEvent::Other => {}
        }
        received.push(format!("{:?} {:?}", position.last_id, position.retry));
    }
    received
}
