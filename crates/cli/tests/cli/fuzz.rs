//! Seeded mutations of valid files. Each must be accepted or rejected without a panic.
//!
//! `SORTAL_FUZZ_SECONDS` sets a minimum duration for each test.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};
use sortal::format::ConfidenceCalibration;
use sortal::math::Matrix;
use sortal::{Example, Input, Marked, Model, Options, Typer, Unit};
use sortal_data::{Dataset, TagMap};

use crate::harness::Workspace;

const MIN_CASE_COUNT: u64 = 400;
const MAX_PANIC_COUNT: usize = 20;
/// The strings that a mutation inserts, separated by `|`.
const FUZZ_DICTIONARY: &str = "\n|\r\n|\r|\t| |\0|\"|\\|[|]|{|}|,|:|;|/|#|0|9|-1|18446744073709551615|1e99|null|😀|é|\\ud83d|\\r\\n|B-|O|\u{feff}";
/// The size of the integer that precedes a safetensors header and holds its length.
const LENGTH_PREFIX_SIZE: usize = 8;

/// `run_case` returns whether its input was accepted.
fn run_fuzzer(name: &str, mut run_case: impl FnMut(&mut Rng) -> bool) {
    let min_seconds = std::env::var("SORTAL_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (start_time, mut seed, mut accepted_count, mut max_duration) = (Instant::now(), 0, 0, Duration::ZERO);
    let mut failing_seeds = Vec::new();
    while (seed < MIN_CASE_COUNT || start_time.elapsed().as_secs() < min_seconds)
        && failing_seeds.len() < MAX_PANIC_COUNT
    {
        let case_start_time = Instant::now();
        match catch_unwind(AssertUnwindSafe(|| run_case(&mut Rng::with_seed(seed)))) {
            Ok(is_accepted) => accepted_count += u64::from(is_accepted),
            Err(_) => failing_seeds.push(seed),
        }
        (seed, max_duration) = (seed + 1, max_duration.max(case_start_time.elapsed()));
    }
    println!("{name}: {seed} cases, {accepted_count} accepted, maximum duration {max_duration:?}");
    assert!(failing_seeds.is_empty(), "panicked with seeds {failing_seeds:?}");
    assert!(0 < accepted_count && accepted_count < seed);
}

fn mutate_bytes(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let end = bytes.len().min(start + [0, 1, 1, 4, 40][rng.usize(..5)]);
        let replacement = match rng.u8(..8) {
            0 => vec![rng.u8(..)],
            1 => Vec::new(),
            2 => bytes[start..end].repeat(rng.usize(2..200)),
            _ => rng.choice(Vec::from_iter(FUZZ_DICTIONARY.split('|'))).unwrap().into(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Replaces one node, at any depth, with another valid JSON value.
fn mutate_json(value: &mut Value, rng: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && rng.u8(..10) > 0 {
        return mutate_json(rng.choice(children).unwrap(), rng);
    }
    let integers =
        [0, 1, 2, 16, 64, 1 << 20, 1 << 31, 1 << 40, 1 << 62, u64::MAX].map(|integer| json!(integer));
    let other_values = json!([null, -1.5, 1e38, "", "/", [], {}, true, [value, value]]);
    let replacements: Vec<_> = integers.iter().chain(other_values.as_array().unwrap()).collect();
    *value = rng.choice(replacements).unwrap().clone();
}

/// `files` holds names and contents. Each case mutates one of them and reads the first as a dataset.
fn fuzz_reader(name: &str, files: &[(&str, &str)]) {
    let workspace = Workspace::new();
    run_fuzzer(name, |rng| {
        let (mutated_name, contents) = files[rng.usize(..files.len())];
        for (file_name, contents) in files.iter().filter(|(file_name, _)| *file_name != mutated_name) {
            workspace.write_file(file_name, contents);
        }
        match serde_json::from_str(contents).ok().filter(|_| rng.bool()) {
            Some(mut value) => {
                mutate_json(&mut value, rng);
                workspace.write_file(mutated_name, value.to_string());
            }
            None => workspace.write_file(mutated_name, mutate_bytes(contents.as_bytes(), rng)),
        }
        let tag_map = if mutated_name.ends_with(".tsv") {
            TagMap::read(&workspace.get_path(mutated_name))
        } else {
            Ok(TagMap::default())
        };
        let dataset = tag_map.and_then(|tag_map| Dataset::read(&[workspace.get_path(files[0].0)], &tag_map));
        for document in dataset.iter().flat_map(|dataset| &dataset.documents) {
            Unit::Bytes.to_byte_spans(&document.text, &document.spans).unwrap();
            assert!(
                document
                    .type_sets
                    .iter()
                    .all(|(&index, types)| document.types[index].as_ref() == types.first())
            );
        }
        dataset.is_ok()
    });
}

#[test]
fn mutated_conll_and_taxonomy_files_do_not_panic() {
    let conll = "-DOCSTART- X O\n\n# id = 1\nZoë N B-PER\nLee N E-PER\nleft V O\nLomé N S-LOC\n\nYes X O\n";
    fuzz_reader("CoNLL", &[("data", conll), ("tags.tsv", "PER\t/person\nLOC\t/place/city\n1\tB-PER\n")]);
}

#[test]
fn mutated_json_files_do_not_panic() {
    let records = [
        r#"{"text":"😀 Zoë\r\nLomé","spans":[{"start":2,"end":5,"text":"Zoë","labels":["a","b"],"scores":[0.5,0.2]}],"answer":"accept"}"#,
        r#"[{"text":"😀 Zoë","label":[[3,6,"PER"]]},{"text":"é b","annotations":[{"start_offset":2,"end_offset":3,"label":1,"user":1}]}]"#,
        "[\n [\"Lomé\", {\"entities\": [[0, 4, \"LOC\"]]}]\n]\n",
        r#"[{"data":{"text":"Lomé"},"annotations":[{"result":[{"value":{"start":0,"end":4,"text":"Lomé","taxonomy":[["a","b"]]}}]}]}]"#,
        r#"[{"tokens":["a","é"],"ner_tags":["B-X","I-X"]},{"tokens":["a"],"mentions":[{"start":0,"end":1,"label":"X"}]}]"#,
        r#"{"text":"Zoë left Lomé","spans":[{"start":9,"end":13,"any_of":["/a/x","/a","/b"]}],"exhaustive":["/a","/b"]}"#,
        r#"{"left_context_token":["In"],"mention_span":"Lomé","right_context_token":["."],"y_str":["place"]}"#,
    ];
    fuzz_reader("JSON", &records.map(|record| ("data", record)));
}

#[test]
fn mutated_brat_files_do_not_panic() {
    let annotations = "T1\tPER 0 3;4 7\tZoë Lee\nR1\tIn Arg1:T1 Arg2:T2\nT2\tLOC 13 17\tLomé\n";
    fuzz_reader("brat", &[("a.ann", annotations), ("a.txt", "Zoë\nLee left Lomé.")]);
}

#[test]
fn mutated_model_files_do_not_panic() {
    let workspace = Workspace::new();
    workspace.write_file("recipe.toml", "epochs = 1\nstage_one.mentions = 0\nshrink.embedding_bytes = 8");
    workspace.write_file("labels.toml", "epochs = 1");
    for command_line in [
        "train kitchen.jsonl --from tiny --recipe recipe.toml --device cpu -o trained.sortal",
        "train labels.jsonl --from trained.sortal --add-labels --recipe labels.toml --device cpu -o labeled.sortal",
        "teach instruments.jsonl --model labeled.sortal -o taught.sortal",
    ] {
        workspace.run_expecting_success(command_line);
    }
    let mut model = Model::from_bytes(&workspace.read_file("taught.sortal")).unwrap().into_owned();
    // The header omits the default calibration, which the samples are too small to change.
    model.config.confidence_calibration = ConfidenceCalibration { slope: 0.8, bias: -0.2 };
    let bytes = model.to_bytes();
    run_fuzzer("models", |rng| {
        // Every mutation except the first produces a valid checksum.
        let mutated_bytes = match rng.u8(..6) {
            0 => mutate_header_bytes(&bytes, rng),
            1 => mutate_tokenizer(model.clone(), rng).to_bytes(),
            2 => mutate_weights(model.clone(), rng).to_bytes(),
            _ => mutate_config(&bytes, rng),
        };
        exercise_typer_api(&mutated_bytes).is_ok()
    });
}

/// Returns the offset at which the tensor data of a safetensors file starts.
fn get_data_offset(bytes: &[u8]) -> usize {
    LENGTH_PREFIX_SIZE + usize::from_le_bytes(bytes[..LENGTH_PREFIX_SIZE].try_into().unwrap())
}

fn mutate_header_bytes(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (header, tensor_data) = bytes.split_at(get_data_offset(bytes));
    let mut mutated_header = mutate_bytes(header, rng);
    mutated_header.resize(header.len(), b' ');
    [&mutated_header, tensor_data].concat()
}

fn mutate_tokenizer<'a>(mut model: Model<'a>, rng: &mut Rng) -> Model<'a> {
    let mut tokenizer = serde_json::from_slice(&model.tokenizer_json).unwrap();
    mutate_json(&mut tokenizer, rng);
    model.tokenizer_json = tokenizer.to_string().into_bytes().into();
    model
}

/// Removes a tensor, replaces it with another, or fills it with a constant.
fn mutate_weights<'a>(mut model: Model<'a>, rng: &mut Rng) -> Model<'a> {
    let entries: Vec<_> = model.weights.iter().collect();
    let [(name, tensor), (_, other_tensor)] = [(); 2]
        .map(|()| rng.choice(&entries).map(|(name, tensor)| (name.to_string(), (*tensor).clone())).unwrap());
    match rng.u8(..3) {
        0 => _ = model.weights.remove(&name),
        1 => model.weights.insert(name, other_tensor),
        _ => {
            let [row_count, column_count] = tensor.shape();
            let values = vec![[0.0, -1.0, 3e38][rng.usize(..3)]; row_count * column_count];
            model.weights.insert(name, Matrix::new(values, column_count));
        }
    }
    model
}

/// Mutates the model's configuration in the file's metadata, which the checksum does not cover.
fn mutate_config(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (header, tensor_data) = bytes.split_at(get_data_offset(bytes));
    let mut header: Value = serde_json::from_slice(&header[LENGTH_PREFIX_SIZE..]).unwrap();
    let metadata_entry = &mut header["__metadata__"]["sortal"];
    let mut metadata: Value = serde_json::from_str(metadata_entry.as_str().unwrap()).unwrap();
    mutate_json(metadata.get_mut("header").unwrap(), rng);
    *metadata_entry = metadata.to_string().into();
    let header = header.to_string();
    [&header.len().to_le_bytes(), header.as_bytes(), tensor_data].concat()
}

fn exercise_typer_api(model_bytes: &[u8]) -> sortal::Result<()> {
    let (typer, text) = (Typer::from_bytes(model_bytes)?, "Cut the onions in Lomé with a knife.");
    let spans = [0..3, 8..14, 8..14, 8..14];
    let inputs = [text.into(), Input { text, spans: Some(&spans) }];
    typer.type_batch(&inputs, &Options { top: Some(2), labels: true, boxes: true, ..Options::default() })?;
    typer.discover(&inputs, &Options { threshold: Some(0.0), ..Options::default() })?;
    typer.hierarchy(&typer.taxonomy().paths())?;
    let spans = vec![Marked { start: 8, end: 14, label: "/new".into() }];
    typer.teach(&[Example { text: text.into(), spans }], Unit::Bytes).map(drop)
}
