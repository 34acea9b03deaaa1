//! The check of how a tool uses its model.

use super::tool_run::ToolRun;
use crate::model::ModelUse;
use crate::util::checklist::{CheckItem, CheckResult};

pub fn item(result: CheckResult) -> CheckItem {
    CheckItem { id: "model", title: "reaches its model", result }
}

pub fn is_used(used: &ModelUse, run: &ToolRun) -> CheckResult {
    let ModelUse { requests, refused, input_tokens, output_tokens, wait_ms, .. } = used;
    let warnings = run.generation.warnings.join("\n");
    if let Some(cause) = &used.outage {
        let problem = format!("The service {cause}. In a round, this trial would stay unfinished.");
        return CheckResult::failed(&problem, "try again when the service works; the tool is not at fault");
    }
    if used.limit_reached {
        let problem = "It used up limits.tokens, and a further request was refused.";
        return CheckResult::warning(problem, "on the error token_limit_reached, write the tests and say READY");
    }
    if *refused > 0 {
        return CheckResult::failed(&warnings, "send only what the gateway serves; docs/models.md lists it");
    }
    if *requests == 0 {
        let remedy = "take the address and the key from the variables in docs/models.md, such as OPENAI_BASE_URL, or \
                      pass {model_url} and {model_key} on its command line";
        return CheckResult::failed("It sent no request to the gateway.", remedy);
    }
    if !warnings.is_empty() {
        return CheckResult::warning(&warnings, "--out keeps each request with its answer");
    }
    let tokens =
        input_tokens.zip(*output_tokens).map(|(input, output)| format!(", {input} tokens in and {output} out"));
    let seconds = *wait_ms as f64 / 1000.0;
    CheckResult::passed(&format!("{requests} request(s){}, {seconds:.1} s of waiting", tokens.unwrap_or_default()))
}
