use anyhow::{Result, ensure};

/// The host's own tools, which no plugin's tool may pass for.
pub const RESERVED_TOOLS: [&str; 6] = [
    "answer_without_api",
    "load_plugin",
    "query_tables",
    "request_plugin_build",
    "show_chart",
    "request_grant",
];

const LONGEST_PLUGIN: usize = 32;
/// The most that every provider accepts.
const LONGEST_TOOL: usize = 64;

/// The name becomes a folder, a variable and the start of each tool's name.
pub fn check_plugin_name(name: &str) -> Result<()> {
    ensure!(
        is_plain(name) && name.len() <= LONGEST_PLUGIN,
        "{name:?} cannot name a plugin: use up to {LONGEST_PLUGIN} lower-case letters, digits and single \
         underscores or hyphens, starting with a letter"
    );
    Ok(())
}

pub(super) fn check_secret_name(name: &str) -> Result<()> {
    ensure!(is_plain(&name.to_ascii_lowercase()), "{name:?} cannot name a key: use a name like api_key");
    Ok(())
}

pub(super) fn check_tool_name(plugin: &str, tool: &str) -> Result<()> {
    let full = tool_name(plugin, tool);
    let portable = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    ensure!(
        !tool.is_empty() && tool.chars().all(portable) && full.len() <= LONGEST_TOOL,
        "{full:?} cannot name a tool: use up to {LONGEST_TOOL} letters, digits, underscores and hyphens"
    );
    ensure!(!RESERVED_TOOLS.contains(&full.as_str()), "{full} is reserved for one of Alala's own tools");
    Ok(())
}

pub(super) fn tool_name(plugin: &str, tool: &str) -> String {
    format!("{plugin}_{tool}")
}

/// Whether two names differ only in case and separators, like `world_bank` and `WorldBank`.
pub fn same_name(one: &str, other: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    letters(one) == letters(other)
}

fn is_plain(name: &str) -> bool {
    let plain_word =
        |word: &str| !word.is_empty() && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'));
    name.starts_with(|c: char| c.is_ascii_lowercase()) && name.split(['_', '-']).all(plain_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn f58_a_tool_name_that_a_provider_would_refuse() {
        for refused in ["git.log", "git log", "größe", "", &"x".repeat(62)] {
            assert!(check_tool_name("vcs", refused).unwrap_err().to_string().contains("cannot name a tool"));
        }
        assert!(check_plugin_name("2vcs").is_err());
        check_tool_name("vcs", "git_log-2").unwrap();
        check_tool_name("vcs", &"x".repeat(60)).unwrap();
    }
}
