//! Stage two of generation: pseudo-unknowns from an LLM.

use std::process::{Command, Stdio};
use std::sync::{Barrier, mpsc};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{CommandOutput, Workspace, assert_contains, assert_contains_all, run_command};
use crate::mock_server::{MockServer, Request, build_response};

const API_KEY: &str = "a-key-for-the-tests";

fn build_completion(content: &str) -> Vec<u8> {
    build_response("200 OK", json!({ "choices": [{ "message": { "content": content } }] }).to_string())
}

/// Responds with one unknown mention, in a sentence that contains the request's index.
fn build_unique_completion(request: &Request) -> Vec<u8> {
    let index = request.index;
    build_completion(&format!(
        "Sentence: It took {index} hours of careful thinking.\nEntity: careful thinking"
    ))
}

fn block_forever() -> ! {
    loop {
        std::thread::park();
    }
}

/// `settings` is the body of the recipe's `stage_two` table.
fn build_generate_command(workspace: &Workspace, server: &MockServer, settings: &str) -> Command {
    workspace.write_known_dataset();
    workspace.write_file("recipe.toml", format!("stage_one.mentions = 0\n[stage_two]\n{settings}"));
    let mut command = workspace
        .parse_command("generate known.jsonl --recipe recipe.toml -o pseudo.jsonl --llm-model small --json");
    command.args(["--llm", &server.url]).env("SORTAL_LLM_KEY", API_KEY);
    command
}

/// Runs `command` and asserts that it does not print the API key.
#[track_caller]
fn run_with_key_check(command: Command) -> CommandOutput {
    let output = run_command(command, b"");
    assert!(!output.stdout.contains(API_KEY) && !output.stderr.contains(API_KEY), "{output:?}");
    output
}

#[test]
fn sends_paper_prompt_without_proxy_and_filters_responses() {
    let generated_examples = [
        ("Zoë kept on running slowly.", "running slowly"),
        ("Zoë kept on running slowly!", "Running slowly"),
        ("Nothing of the kind is here.", "sleep"),
        ("The senator flew to Paris.", "Paris"),
    ];
    let content =
        generated_examples.map(|(text, entity)| format!("Sentence: {text}\nEntity: {entity}\n")).concat();
    let (workspace, server) = (Workspace::new(), MockServer::start(move |_| build_completion(&content)));
    let proxy = MockServer::start(build_unique_completion);
    let mut command = build_generate_command(&workspace, &server, "most_requests = 1");
    command.env("ALL_PROXY", &proxy.url);
    let stdout = run_with_key_check(command).assert_success().stdout;
    assert_contains(&stdout, r#""written":4,"not_in_sentence":1,"repeats":1,"known":1,"kept":1"#);
    let record = &workspace.read_json_lines("pseudo.jsonl")[0];
    assert!(record["source"] == "llm" && record["spans"][0]["start"] == 12, "{record}");
    assert!(record["unknown"].as_f64() >= Some(0.5), "{record}");

    let Request { head, body, .. } = &server.get_requests()[0];
    assert!(head.starts_with("post /v1/chat/completions"), "{head}");
    assert_contains(head, &format!("bearer {API_KEY}"));
    assert!(body["model"] == "small" && body["temperature"] == 0.9 && body["top_p"] == 0.9, "{body}");
    let prompt = body["messages"].to_string();
    assert_eq!(prompt.matches("Entity: ").count(), 5);
    assert_contains_all(&prompt, &["20 more", "politician"]);
    assert!(proxy.get_requests().is_empty());
    assert!(!workspace.get_path("pseudo.jsonl.checkpoint").exists());
}

#[test]
fn sends_requests_concurrently_and_limits_output_to_mention_count() {
    const CONCURRENCY: usize = 3;
    let barrier = Barrier::new(CONCURRENCY);
    let server = MockServer::start(move |&Request { index, .. }| {
        if index < CONCURRENCY {
            barrier.wait();
        }
        let format_example = |example_index| {
            format!(
                "Sentence: It took {index}.{example_index} hours of careful thinking.\nEntity: careful thinking\n"
            )
        };
        build_completion(&(0..20).map(format_example).collect::<String>())
    });
    let workspace = Workspace::new();
    run_with_key_check(build_generate_command(&workspace, &server, &format!("parallel = {CONCURRENCY}")))
        .assert_success();
    assert_eq!(workspace.read_json_lines("pseudo.jsonl").len(), 50);
}

#[test]
fn retries_transient_failures_and_honors_retry_after() {
    let server = MockServer::start(|request| match request.index {
        0 => build_response("429 Too Many Requests\r\nRetry-After: 2", ""),
        1 => block_forever(),
        3 => build_response("500 Internal Server Error", "oops"),
        4 => build_response("200 OK", "<html>"),
        _ => build_unique_completion(request),
    });
    let workspace = Workspace::new();
    let settings = "most_requests = 2\nparallel = 1\ntimeout_seconds = 2";
    run_with_key_check(build_generate_command(&workspace, &server, settings)).assert_success();
    let requests = server.get_requests();
    assert!(requests[1].arrival_time - requests[0].arrival_time >= Duration::from_secs(2));
    assert_eq!(requests[0].body, requests[2].body);
    assert_ne!(requests[2].body, requests[3].body);
    assert_eq!(workspace.read_json_lines("pseudo.jsonl").len(), 2);
}

#[test]
fn fatal_response_aborts_without_retry_or_leaking_api_key() {
    let redirect_target = MockServer::start(build_unique_completion);
    let cases = [
        (
            build_response("401 Unauthorized", format!(r#"{{"error": {{"message": "bad key {API_KEY}"}}}}"#)),
            "SORTAL_LLM_KEY",
        ),
        (build_response("404 Not Found", "no such model"), "no such model"),
        (build_response("429 Too Many Requests\r\nRetry-After: 86400", ""), "a wait of 86400 s"),
        (
            build_response(&format!("307 Temporary Redirect\r\nLocation: {}", redirect_target.url), ""),
            "follows no redirect",
        ),
    ];
    for (response, expected_message) in cases {
        let (workspace, server) = (Workspace::new(), MockServer::start(move |_| response.clone()));
        let output =
            run_with_key_check(build_generate_command(&workspace, &server, "parallel = 1")).assert_failure();
        assert_contains(&output.stderr, expected_message);
        assert_eq!(server.get_requests().len(), 1);
    }
    assert!(redirect_target.get_requests().is_empty());
}

#[test]
fn killed_run_resends_only_incomplete_requests() {
    let (blocked_sender, blocked_receiver) = mpsc::channel();
    let server = MockServer::start(move |request| {
        if request.index == 2 {
            blocked_sender.send(()).unwrap();
            block_forever();
        }
        build_unique_completion(request)
    });
    let workspace = Workspace::new();
    let build_command = || build_generate_command(&workspace, &server, "most_requests = 4\nparallel = 1");
    let mut child = build_command().stderr(Stdio::null()).spawn().unwrap();
    blocked_receiver.recv_timeout(Duration::from_secs(120)).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(!workspace.read_text("pseudo.jsonl.checkpoint/generated.jsonl").contains(API_KEY));

    run_with_key_check(build_command()).assert_success();
    let get_request_index = |record: &Value| record["text"].as_str().unwrap()[8..9].to_owned();
    assert_eq!(
        workspace.read_json_lines("pseudo.jsonl").iter().map(get_request_index).collect::<String>(),
        "0134"
    );
}

#[test]
fn training_uses_substituted_sentences_as_llm_demonstrations() {
    let (workspace, server) = (Workspace::new(), MockServer::start(build_unique_completion));
    workspace.write_known_dataset();
    workspace.write_file(
        "recipe.toml",
        "epochs = 1\nstage_two.most_requests = 2\n[stage_one]\nmasked_lm = 'tiny'\nmentions = 12",
    );
    let command_line = format!("train known.jsonl --recipe recipe.toml -o model.sortal --llm {}", server.url);
    let stderr = workspace.run_expecting_success(&command_line).stderr;
    assert_contains_all(&stderr, &["stage two: 2 pseudo-unknowns", "refining"]);

    let (training_data, request) = (workspace.read_text("known.jsonl"), &server.get_requests()[0]);
    let prompt = request.body["messages"][1]["content"].as_str().unwrap();
    assert!(prompt.starts_with("Sentence: "), "{prompt}");
    let mut demonstrations = prompt.lines().filter_map(|line| line.strip_prefix("Sentence: "));
    assert!(demonstrations.all(|text| !training_data.contains(text)), "{prompt}");
    assert!(!request.head.contains("authorization"));
}
