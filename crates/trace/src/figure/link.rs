//! A figure in a URL's fragment: `v1.`, then its source as JSON, deflated, in URL-safe Base64.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::Source;
use crate::units;

const VERSION: &str = "v1";
const COMPRESSION_LEVEL: u8 = 6;
/// Chromium opens no URL over 2 MiB.
const MAX_LINK_BYTES: usize = 2_000_000;
const MAX_INFLATED_BYTES: usize = 16 << 20;
const DAMAGED: &str = "This link is damaged. It may have been cut short when it was copied.";

impl Source {
    /// The fragment, without its `#`. It is an error if no browser could open it.
    pub fn to_link(&self) -> Result<String, String> {
        let json = serde_json::to_vec(self).expect("a source has only string keys");
        let too_long = || format!("This script is too long for a link, at {}.", units::bytes(json.len() as u64));
        if json.len() > MAX_INFLATED_BYTES {
            return Err(too_long());
        }
        let link = format!("{VERSION}.{}", URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(&json, COMPRESSION_LEVEL)));
        if link.len() > MAX_LINK_BYTES { Err(too_long()) } else { Ok(link) }
    }

    /// Takes the fragment, or a whole URL.
    pub fn from_link(link: &str) -> Result<Self, String> {
        let fragment = link.rsplit('#').next().unwrap_or(link).trim();
        let (version, text) = fragment.split_once('.').ok_or(DAMAGED)?;
        if version != VERSION {
            let is_later = version.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
            return Err(if is_later { "This link was made by a later release of Joinscope." } else { DAMAGED }.into());
        }
        // A link that is pasted at the end of a sentence takes its punctuation along.
        let deflated = URL_SAFE_NO_PAD.decode(text.trim_end_matches(['.', ',', ')'])).map_err(|_| DAMAGED)?;
        let json =
            decompress_to_vec_zlib_with_limit(&deflated, MAX_INFLATED_BYTES).map_err(|error| match error.status {
                TINFLStatus::HasMoreOutput => {
                    format!("This link holds more than the limit of {}.", units::bytes(MAX_INFLATED_BYTES as u64))
                }
                _ => DAMAGED.to_owned(),
            })?;
        serde_json::from_slice(&json).map_err(|_| DAMAGED.to_owned())
    }
}
