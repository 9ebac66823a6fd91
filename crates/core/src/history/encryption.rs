//! Encrypts the secrets that remain only in the history. The key is in the keychain, so all values share one
//! keychain item, and each ciphertext is deleted with its record.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{ChaCha20Poly1305, Nonce};
use serde::{Deserialize, Serialize};

use super::error::HistoryError;
use crate::Result;
use crate::secrets::keychain::UnlockPolicy;
use crate::secrets::store::SecretValues;
use crate::secrets::{ExposeSecret, Keychain, SecretId, SecretString};

pub(super) const KEY_LABEL: &str = "mcpdesk: key of the undo history";
const TIMEOUT: Duration = Duration::from_secs(2);
/// The unlock policy for history encryption: never prompts, and waits at most `TIMEOUT` for the keychain.
const NO_PROMPT: UnlockPolicy = UnlockPolicy::Silent(TIMEOUT);

/// One value encrypted with ChaCha20-Poly1305.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ciphertext {
    /// The id of the keychain item that contains the hex-encoded key.
    pub(super) key: SecretId,
    nonce: String,
    data: String,
}

pub(super) struct EncryptionKey {
    pub id: SecretId,
    cipher: ChaCha20Poly1305,
}

impl EncryptionKey {
    /// Loads the key `id`, or creates a new key if the read fails: KeePassXC prompts for reads but not for
    /// writes.
    pub fn load_or_create(keychain: &Keychain, id: Option<&SecretId>) -> Result<Self> {
        let start = Instant::now();
        let stored = match keychain.get_secrets(id.cloned().as_slice(), NO_PROMPT) {
            Err(error) if start.elapsed() >= TIMEOUT => return Err(error),
            outcome => outcome.unwrap_or_default().pop().flatten(),
        };
        if let Some(key) = id.zip(stored).and_then(|(id, encoded)| Self::decode(id, &encoded)) {
            return Ok(key);
        }
        let (id, bytes) = (SecretId::generate_random()?, generate_random_bytes::<32>()?);
        keychain
            .set_secrets_with_policy(&[(&id, KEY_LABEL.into(), &hex::encode(bytes).into())], NO_PROMPT)?;
        Ok(Self { id, cipher: ChaCha20Poly1305::new(&bytes.into()) })
    }

    pub fn encrypt(&self, value: &SecretString) -> Result<Ciphertext> {
        let nonce = generate_random_bytes::<12>()?;
        let data = self
            .cipher
            .encrypt(&nonce.into(), value.expose_secret().as_bytes())
            .map_err(|_| HistoryError::SecretTooLong)?;
        Ok(Ciphertext { key: self.id.clone(), nonce: hex::encode(nonce), data: hex::encode(data) })
    }

    fn decode(id: &SecretId, encoded: &SecretString) -> Option<Self> {
        let cipher = ChaCha20Poly1305::new_from_slice(&hex::decode(encoded.expose_secret()).ok()?).ok()?;
        Some(Self { id: id.clone(), cipher })
    }

    fn decrypt(&self, ciphertext: &Ciphertext) -> Option<SecretString> {
        let nonce = Nonce::try_from(hex::decode(&ciphertext.nonce).ok()?.as_slice()).ok()?;
        let bytes = self.cipher.decrypt(&nonce, hex::decode(&ciphertext.data).ok()?.as_slice()).ok()?;
        String::from_utf8(bytes).ok().map(SecretString::from)
    }
}

/// Decrypts `ciphertexts`, omitting those whose key is no longer in the keychain.
pub fn decrypt_values(
    keychain: &Keychain,
    ciphertexts: &BTreeMap<&SecretId, &Ciphertext>,
    unlock_policy: UnlockPolicy,
) -> Result<SecretValues> {
    let key_ids = Vec::from_iter(ciphertexts.values().map(|it| it.key.clone()).collect::<BTreeSet<_>>());
    let encoded_keys = key_ids.iter().zip(keychain.get_secrets(&key_ids, unlock_policy)?);
    let keys: BTreeMap<_, _> =
        encoded_keys.filter_map(|(id, encoded)| Some((id, EncryptionKey::decode(id, &encoded?)?))).collect();
    let values =
        ciphertexts.iter().filter_map(|(&id, it)| Some((id.clone(), keys.get(&it.key)?.decrypt(it)?)));
    Ok(values.collect())
}

fn generate_random_bytes<const LENGTH: usize>() -> Result<[u8; LENGTH]> {
    let mut bytes = [0; LENGTH];
    getrandom::fill(&mut bytes).map_err(|cause| HistoryError::RandomBytes { byte_count: LENGTH, cause })?;
    Ok(bytes)
}
