//! Loading, unloading and exporting.

use std::sync::Arc;

use axum::Json;
use axum::http::request::Parts;
use axum::http::{Method, header};
use axum::response::IntoResponse;
use clap::{CommandFactory, Parser, ValueEnum};
use goeswith::{
    Engine, ExportFormat, Files, ImportOptions, Input, LoadOptions, LoadReport, Progress,
};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{App, Routes, Work, job, write};
use crate::server::priority;
use crate::server::problem::Problem;
use crate::server::route::{describe_parameters, parameters, read_body, text_answer};

const MAX_UPLOAD: usize = 256 << 20;

/// The parameters of an upload are the options of `goeswith load`, with `_` or `-` in their names.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Upload {
    /// The file's name; it replaces a source of the same name
    #[arg(long)]
    name: String,
    #[command(flatten)]
    options: ImportOptions,
    #[command(flatten)]
    load: LoadOptions,
}

impl Upload {
    fn read(parts: &Parts) -> Result<Self, Problem> {
        let pairs: Vec<(String, String)> = parameters(parts)?;
        if pairs.iter().any(|(_, value)| value.len() > 500 || value.contains(char::is_control)) {
            return Err(Problem::bad_request(
                "a parameter is at most 500 bytes, with no control character",
            ));
        }
        let command = Self::command();
        let mut flags = Vec::new();
        for (name, value) in pairs {
            let long = name.replace('_', "-");
            let option = command.get_arguments().find(|option| option.get_long() == Some(&long));
            match (option.map(|option| option.get_action().takes_values()), value.as_str()) {
                (Some(true), _) => flags.push(format!("--{long}={value}")),
                (Some(false), "" | "true") => flags.push(format!("--{long}")),
                (Some(false), "false") => {}
                (Some(false), _) => {
                    return Err(Problem::bad_request(format!("`{name}` is true or false")));
                }
                (None, _) => {
                    let known = Vec::from_iter(command.get_arguments().map(parameter_name));
                    return Err(Problem::bad_request(format!(
                        "unknown parameter {name:?}; there are {}",
                        known.join(", ")
                    )));
                }
            }
        }
        Self::try_parse_from(flags).map_err(|error| {
            let message = error.to_string();
            let cause =
                message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            let mut cause = Vec::from_iter(cause.split_whitespace()).join(" ");
            let mut command = command;
            command.build();
            for option in command.get_arguments() {
                let (flag, name) = (option.to_string(), format!("`{}`", parameter_name(option)));
                cause = cause.replace(&format!("'{flag}'"), &name).replace(&flag, &name);
            }
            Problem::bad_request(cause)
        })
    }

    fn describe() -> Value {
        let parameter = |flag: &clap::Arg| {
            let schema = if flag.get_action().takes_values() {
                json!({ "type": "string" })
            } else {
                json!({ "type": "boolean" })
            };
            let help = flag.get_help().map(ToString::to_string);
            json!({ "name": parameter_name(flag), "in": "query", "required": flag.is_required_set(), "description": help, "schema": schema })
        };
        Self::command().get_arguments().map(parameter).collect()
    }
}

fn parameter_name(option: &clap::Arg) -> String {
    option.get_long().unwrap_or_default().replace('-', "_")
}

/// Sources to remove, with the orders and customers that they gave.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Unload {
    /// As `/v1/info` names them.
    sources: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Export {
    #[serde(default)]
    #[schema(inline)]
    format: ExportFormat,
}

pub fn add(routes: &mut Routes) {
    let description = json!({
        "parameters": Upload::describe(),
        "requestBody": { "required": true, "content": { "application/octet-stream": { "schema": { "type": "string", "format": "binary" } } } },
        "responses": { "200": routes.json_answer::<LoadReport>() },
    });
    routes.raw(
        write(Method::POST, "/v1/load", "Load one file"),
        description,
        async |app: Arc<App>, _, parts, body| {
            let Upload { name, options, load: how } = Upload::read(&parts)?;
            let input = Input::Bytes {
                name,
                bytes: Vec::from(read_body(&parts, body, MAX_UPLOAD).await?).into(),
            };
            let load = move |engine: &Engine| {
                let read = || Files::read_with(&[input], &options, &Progress::default());
                engine.load_with(priority::in_background(read)?, how)
            };
            Ok(Json(app.run(Work::Write, load).await?).into_response())
        },
    );
    routes.json(
        write(Method::POST, "/v1/unload", "Remove loaded files"),
        |engine, _, Unload { sources }| engine.unload(&sources),
    );

    let media_types = ExportFormat::value_variants().iter().map(|format| format.media_type());
    let description = json!({ "parameters": describe_parameters::<Export>(), "responses": text_answer(media_types) });
    routes.raw(
        job(Method::GET, "/v1/export", "The catalogue as RDF or a table"),
        description,
        async |app: Arc<App>, _, parts, _| {
            let Export { format } = parameters(&parts)?;
            let export = move |engine: &Engine| {
                let mut written = Vec::new();
                engine.export(format, &mut written).map(|()| written)
            };
            Ok(([(header::CONTENT_TYPE, format.media_type())], app.run(Work::Job, export).await?)
                .into_response())
        },
    );
}
