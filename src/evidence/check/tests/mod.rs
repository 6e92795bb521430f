mod claims;
mod values;
