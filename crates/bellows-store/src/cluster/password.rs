//! A cluster's password, and what the server keeps of it.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use uuid::Uuid;

/// Safe in a URL.
pub fn new_password() -> SecretString {
    Uuid::new_v4().simple().to_string().into()
}

/// SCRAM's verifier, with one round where Postgres would take 4,096 at every connection. Rounds
/// only protect a password that can be guessed.
pub fn verifier(password: &SecretString) -> String {
    let salt = Uuid::new_v4().into_bytes();
    let first_block = [&salt[..], &1_u32.to_be_bytes()].concat();
    let salted = sign(password.expose_secret().as_bytes(), &first_block);
    let stored_key = Sha256::digest(sign(&salted, b"Client Key"));
    let parts: [&[u8]; 3] = [&salt, &stored_key, &sign(&salted, b"Server Key")];
    let [salt, stored_key, server_key] = parts.map(|part| BASE64_STANDARD.encode(part));
    format!("SCRAM-SHA-256$1:{salt}${stored_key}:{server_key}")
}

fn sign(key: &[u8], message: &[u8]) -> [u8; 32] {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes().into()
}
