//! Framing, content and token counts.

use super::*;
use crate::model::failure::Cause;
use crate::record::{Stop, Usage};

#[tokio::test]
async fn f16_content_as_a_list() {
    let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]});
    let body = delta(json!({"content": [thinking, {"type": "text", "text": "4"}]})) + &finish("stop");
    let (reply, seen) = decode_reads([body.as_bytes()]).await;
    assert_eq!((&*seen.reasoning, &*seen.text, &*reply.unwrap().text()), ("hm", "4", "4"));
}

#[tokio::test]
async fn f17_reasoning_under_another_key_or_two() {
    let body = delta(json!({"reasoning": "a", "reasoning_content": "a"}))
        + &delta(json!({"reasoning_content": "", "reasoning_text": "b"}));
    assert_eq!(decode_reads([body.as_bytes()]).await.1.reasoning, "ab");
}

#[tokio::test]
async fn f18_chunks_without_choices_or_delta() {
    let empty = event(json!({"id": "", "choices": []})) + &event(json!({"choices": [{"index": 0}]}));
    let counts = usage(json!({"prompt_tokens": 3, "completion_tokens": 1}));
    let reply = decode(&[empty, says("hi"), finish("stop"), counts]).await.unwrap();
    assert_eq!((&*reply.text(), reply.usage.input, reply.usage.output), ("hi", 3, 1));
}

#[tokio::test]
async fn f19_usage_in_an_odd_place() {
    let in_choice = json!({"choices": [{"delta": {}, "usage": {"prompt_tokens": 9}}]});
    for odd in [in_choice, json!({"x_groq": {"usage": {"prompt_tokens": 9}}})] {
        let reply =
            decode(&[event(odd), finish("stop"), usage(json!({"completion_tokens": 2}))]).await.unwrap();
        assert_eq!(reply.usage, Usage { input: 9, output: 2, ..Usage::default() });
    }
}

#[tokio::test]
async fn reasoning_tokens_are_counted_once() {
    for completion in [5, 25] {
        let details = json!({"reasoning_tokens": 20});
        let counts = json!({"prompt_tokens": 10, "completion_tokens": completion, "total_tokens": 35, "completion_tokens_details": details});
        assert_eq!(decode(&[finish("stop"), usage(counts)]).await.unwrap().usage.output, 25);
    }
}

#[tokio::test]
async fn f20_no_done_or_an_early_end() {
    assert_eq!(decode(&[says("hi"), finish("stop").trim_end().into()]).await.unwrap().text(), "hi");
    assert_eq!(decode(&[says("hi"), DONE.into()]).await.unwrap().text(), "hi");
    let half_call = fragment(Some(0), Some("a"), Some("x"), "{");
    for early in [says("hi"), half_call + DONE, String::new()] {
        assert_eq!(decode(&[early]).await.unwrap_err().cause, Cause::Interrupted);
    }
}

#[tokio::test]
async fn f21_any_line_ending_split_anywhere() {
    for ending in ["\n", "\r\n", "\r"] {
        let body = format!("\u{feff}{}event: ping\ndata: {{}}\n\n{}", says("a"), says("b") + &finish("stop"));
        let body = body.replace('\n', ending);
        assert_eq!(decode_reads(body.as_bytes().chunks(1)).await.0.unwrap().text(), "ab");
    }
}

#[tokio::test]
async fn f22_comments_and_keep_alives() {
    let noise = ": wait\n\ndata:\n\ndata: : wait\n\n".to_owned();
    assert_eq!(decode(&[noise, says("hi"), finish("stop")]).await.unwrap().text(), "hi");
}

#[tokio::test]
async fn f24_an_error_inside_a_200() {
    let busy = json!({"type": "error", "error": {"type": "overloaded_error", "message": "busy"}});
    let upstream = json!({"error": {"code": 502, "message": "x"}, "choices": []});
    let final_word = json!({"error": {"code": 400, "message": "Token limit reached"}});
    for (error, cause) in [(busy, Cause::Busy), (upstream, Cause::Busy), (final_word.clone(), Cause::Refused)]
    {
        assert_eq!(decode(&[says("a"), event(error), finish("stop")]).await.unwrap_err().cause, cause);
    }
    assert_eq!(decode(&[says("a"), finish("error")]).await.unwrap_err().cause, Cause::Busy);
    assert_eq!(decode(&[says("a"), finish("length"), event(final_word)]).await.unwrap().stop, Stop::Length);
}

#[tokio::test]
async fn f26_a_character_split_across_reads() {
    let body = says("é😀") + &finish("stop");
    assert_eq!(decode_reads(body.as_bytes().chunks(1)).await.1.text, "é😀");
}

#[tokio::test]
async fn half_a_surrogate_pair_loses_no_other_text() {
    let half = r#"data: {"choices":[{"delta":{"content":"a\ud83d\nb"}}]}"#.to_owned() + "\n\n";
    let text = decode(&[half, finish("stop")]).await.unwrap().text();
    assert_eq!(text.replace('\u{fffd}', ""), "a\nb");
}

#[tokio::test]
async fn f28_an_unknown_event_or_stop_reason() {
    let reply = decode(&[event(json!({"type": "keepalive"})), says("hi"), finish("novel")]).await.unwrap();
    assert_eq!((&*reply.text(), reply.stop), ("hi", Stop::Other("novel".into())));
}

#[tokio::test]
async fn a_refusal_is_shown_and_labelled() {
    let reply = decode(&[delta(json!({"refusal": "No."})), finish("stop")]).await.unwrap();
    assert_eq!((&*reply.text(), reply.stop), ("No.", Stop::Other("refusal".into())));
}

#[tokio::test]
async fn a_garbled_event_fails_the_reply_instead_of_leaving_a_hole() {
    let events = [says("1"), "data: {\"choices\":[{\"del\n\n".into(), says("3"), finish("stop")];
    assert_eq!(decode(&events).await.unwrap_err().cause, Cause::Interrupted);
}

#[tokio::test]
async fn an_endless_line_is_cut_off() {
    let mebibyte = vec![b'x'; 1 << 20];
    let reads = [b"data: ".as_slice()].into_iter().chain(std::iter::repeat(mebibyte.as_slice()));
    assert_eq!(decode_reads(reads).await.0.unwrap_err().cause, Cause::TooLarge);
}

#[tokio::test]
async fn fifty_thousand_deltas_arrive_in_order() {
    let words: Vec<_> = (0..50_000).map(|number| format!("{number} ")).collect();
    let body = words.iter().map(|word| says(word)).collect::<String>() + &finish("stop");
    let (reply, seen) = decode_reads(body.as_bytes().chunks(16 << 10)).await;
    assert!(seen.text == words.concat() && reply.unwrap().text() == seen.text);
}

#[tokio::test]
async fn what_is_shown_of_a_damaged_stream_is_what_is_kept() {
    let whole = says("é") + &fragment(Some(0), Some("a"), Some("x"), "{}") + &finish("stop") + DONE;
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2000 {
        let mut body = whole.clone().into_bytes();
        for _ in 0..random.usize(1..4) {
            let place = random.usize(..body.len());
            body[place] = random.choice(*b"\"\\{}[]:,\n\r0-\xff").unwrap();
        }
        if let (Ok(reply), seen) = decode_reads(split_at_random(&body, &mut random)).await {
            assert_eq!(reply.text(), seen.text);
            assert!(reply.calls().all(|call| !call.id.is_empty()));
        }
    }
}
