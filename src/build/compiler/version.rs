//! Which Rust versions can build the SDK.

/// The SDK has the same `rust-version` as this crate.
pub(super) const MIN_VERSION: &str = env!("CARGO_PKG_RUST_VERSION");

/// Returns whether `version`, such as `1.100.1` or `1.102.0-nightly`, is at least [`MIN_VERSION`], or
/// `None` if it is not a version.
pub(super) fn is_supported(version: &str) -> Option<bool> {
    Some(parse_major_minor(version)? >= parse_major_minor(MIN_VERSION)?)
}

fn parse_major_minor(version: &str) -> Option<(u32, u32)> {
    let mut parts = version.split('.');
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compared_as_numbers() {
        let versions = ["1.99.0", MIN_VERSION, "1.1000.0-nightly", "2.0.0", "rust"];
        assert_eq!(versions.map(is_supported), [Some(false), Some(true), Some(true), Some(true), None]);
    }
}
