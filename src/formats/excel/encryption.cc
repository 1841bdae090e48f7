#include "formats/excel/encryption.h"

#include <openssl/evp.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>

#include "formats/excel/biff.h"
#include "formats/excel/package.h"

namespace samovar::excel {
namespace {

using namespace biff;
using namespace std::literals;

constexpr std::size_t kSaltBytes = 16, kAesBlockBytes = 16;

Error unknown_method() {
  return Error("the workbook is encrypted in a way that Samovar cannot read. Save it as .xlsx");
}

Error wrong_password() {
  return Error("the workbook is encrypted, and the step's password does not open it. Set \"Password\"");
}

std::string password_bytes(std::string_view password) {
  return utf16_bytes(password.empty() ? "VelvetSweatshop" : password);
}

std::string_view part_of(std::string_view bytes, std::size_t offset, std::size_t size) {
  if (offset + size > bytes.size()) throw damaged();
  return bytes.substr(offset, size);
}

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

class Hash {
 public:
  explicit Hash(const char* name) : method_(EVP_MD_fetch(nullptr, name, nullptr), EVP_MD_free) {
    if (!method_) throw unknown_method();
  }

  std::string operator()(std::string_view bytes) const {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), &size, method_.get(), nullptr) != 1)
      throw unknown_method();
    return {digest.begin(), digest.begin() + size};
  }

  std::string stretched(std::string_view salt, std::string_view password, U32 rounds) const {
    std::string digest = (*this)(std::string(salt) + password_bytes(password));
    for (U32 round = 0; round < rounds; ++round) digest = (*this)(pack<U32>(round) + digest);
    return digest;
  }

 private:
  std::shared_ptr<EVP_MD> method_;
};

/// In CBC mode, or with no `start` vector in ECB mode.
std::string aes_decrypted(std::string_view bytes, std::string_view key, std::string_view start = {}) {
  const EVP_CIPHER* cipher =
      EVP_get_cipherbyname(fmt::format("aes-{}-{}", key.size() * 8, start.empty() ? "ecb" : "cbc").c_str());
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  std::string plain(bytes.size(), '\0');
  int size = 0;
  if (cipher == nullptr || (!start.empty() && start.size() < kAesBlockBytes) ||
      EVP_DecryptInit(context.get(), cipher, unsigned_bytes(key), unsigned_bytes(start)) != 1 ||
      EVP_CIPHER_CTX_set_padding(context.get(), 0) != 1 ||
      EVP_DecryptUpdate(context.get(), reinterpret_cast<unsigned char*>(plain.data()), &size, unsigned_bytes(bytes),
                        static_cast<int>(bytes.size())) != 1) {
    throw unknown_method();
  }
  return plain;
}

/// OpenSSL keeps RC4 in a module that is often absent.
std::string rc4_decrypted(std::string_view bytes, std::string_view key) {
  std::array<U8, 256> state{};
  std::iota(state.begin(), state.end(), 0);
  for (std::size_t i = 0, j = 0; i < state.size(); ++i) {
    j = (j + state[i] + static_cast<U8>(key[i % key.size()])) % state.size();
    std::swap(state[i], state[j]);
  }
  std::string plain(bytes);
  for (U8 i = 0, j = 0; char& byte : plain) {
    j += state[++i];
    std::swap(state[i], state[j]);
    byte = static_cast<char>(byte ^ state[static_cast<U8>(state[i] + state[j])]);
  }
  return plain;
}

/// What the Standard and CryptoAPI methods say of their key, from the version number on.
struct KeyHeader {
  explicit KeyHeader(std::string_view info) {
    const std::size_t verifier_at = 12 + std::size_t{get<U32>(info, 8)};
    key_bytes = get<U32>(info, 28) / 8;
    salt = part_of(info, verifier_at + 4, kSaltBytes);
    verifier = part_of(info, verifier_at + 4 + kSaltBytes, kSaltBytes);
    verifier += info.substr(std::min(info.size(), verifier_at + 8 + 2 * kSaltBytes));
  }

  std::size_t key_bytes;
  std::string salt;
  std::string verifier;  ///< Random bytes and their hash, encrypted.
};

void verify(const Hash& hash, std::string_view verifier) {
  if (!verifier.substr(std::min(kSaltBytes, verifier.size())).starts_with(hash(verifier.substr(0, kSaltBytes)))) {
    throw wrong_password();
  }
}

/// Decrypts a block of the data, given its number.
using Decrypt = std::function<std::string(std::string_view block, U32 number)>;

Decrypt standard_method(std::string_view info, std::string_view password) {
  constexpr U32 kRounds = 50'000;
  const KeyHeader header(info);
  const Hash hash("SHA1");
  const std::string digest = hash(hash.stretched(header.salt, password, kRounds) + pack<U32>(0));
  std::string key;
  for (const char filler : {'\x36', '\x5C'}) {
    std::string padded(64, filler);
    for (std::size_t at = 0; at < digest.size(); ++at) padded[at] = static_cast<char>(filler ^ digest[at]);
    key += hash(padded);
  }
  key = key.substr(0, header.key_bytes);
  verify(hash, aes_decrypted(header.verifier, key));
  return [key](std::string_view block, U32) { return aes_decrypted(block, key); };
}

std::string binary(pugi::xml_node node, const char* attribute) {
  const std::string_view text = node.attribute(attribute).value();
  std::string bytes(simdutf::maximal_binary_length_from_base64(text.data(), text.size()), '\0');
  const simdutf::result result = simdutf::base64_to_binary(text.data(), text.size(), bytes.data());
  if (result.error != simdutf::SUCCESS || result.count == 0) throw unknown_method();
  bytes.resize(result.count);
  return bytes;
}

Decrypt agile_method(std::string_view xml, std::string_view password) {
  constexpr U32 kMaxRounds = 10'000'000;
  constexpr std::size_t kMaxKeyBytes = 32;
  pugi::xml_document document;
  const pugi::xml_node data = parse_xml(document, xml, "encryption").child("keyData");
  const pugi::xml_node lock =
      document.find_node([](pugi::xml_node node) { return !node.attribute("spinCount").empty(); });
  const U32 rounds = lock.attribute("spinCount").as_uint();
  const auto key_bytes = [](pugi::xml_node node) {
    const std::size_t bytes = node.attribute("keyBits").as_uint() / 8;
    if (node.attribute("cipherAlgorithm").value() != "AES"sv || bytes > kMaxKeyBytes ||
        node.attribute("cipherChaining").value() != "ChainingModeCBC"sv) {
      throw unknown_method();
    }
    return bytes;
  };
  if (rounds > kMaxRounds) throw unknown_method();

  const Hash hash(lock.attribute("hashAlgorithm").value());
  const std::string salt = binary(lock, "saltValue"), digest = hash.stretched(salt, password, rounds);
  const auto unlocked = [&](const char* attribute, std::string_view purpose) {
    std::string key = hash(digest + std::string(purpose));
    key.resize(key_bytes(lock), '\x36');
    return aes_decrypted(binary(lock, attribute), key, salt);
  };
  const std::string verifier = unlocked("encryptedVerifierHashInput", "\xFE\xA7\xD2\x76\x3B\x4B\x9E\x79");
  if (!unlocked("encryptedVerifierHashValue", "\xD7\xAA\x0F\x6D\x30\x61\x34\x4E")
           .starts_with(hash(verifier.substr(0, salt.size())))) {
    throw wrong_password();
  }
  return [key = unlocked("encryptedKeyValue", "\x14\x6E\x0B\xE7\xAB\xAC\xD0\xD6").substr(0, key_bytes(data)),
          data_salt = binary(data, "saltValue"),
          data_hash = Hash(data.attribute("hashAlgorithm").value())](std::string_view block, U32 number) {
    return aes_decrypted(block, key, data_hash(data_salt + pack<U32>(number)));
  };
}

Decrypt rc4_method(std::string_view info, std::string_view password) {
  constexpr std::size_t kShortKeyBytes = 5, kPaddedKeyBytes = 16;
  const bool is_crypto_api = get<U16>(info, 0) > 1;
  const Hash hash(is_crypto_api ? "SHA1" : "MD5");
  std::string secret, verifier;
  std::size_t key_bytes = kPaddedKeyBytes;
  if (is_crypto_api) {
    const KeyHeader header(info);
    secret = hash.stretched(header.salt, password, 0);
    verifier = header.verifier;
    key_bytes = std::max(header.key_bytes, kShortKeyBytes);
  } else {
    const std::string salted =
        hash(password_bytes(password)).substr(0, kShortKeyBytes).append(part_of(info, 4, kSaltBytes));
    for (int round = 0; round < 16; ++round) secret += salted;
    secret = hash(secret).substr(0, kShortKeyBytes);
    verifier = info.substr(4 + kSaltBytes);
  }
  Decrypt decrypt = [=](std::string_view block, U32 number) {
    std::string key = hash(secret + pack<U32>(number)).substr(0, key_bytes);
    if (key_bytes == kShortKeyBytes) key.resize(kPaddedKeyBytes);
    return rc4_decrypted(block, key);
  };
  verify(hash, decrypt(verifier, 0));
  return decrypt;
}

std::optional<std::string_view> file_pass(std::string_view records) {
  Cursor cursor(records);
  for (Id id = cursor.next(); id != Id::Eof && id != Id::Font; id = cursor.next()) {
    if (id == Id::FilePass) return cursor.rest();
  }
  return std::nullopt;
}

}  // namespace

bool holds_encrypted_package(CompoundEntry& container) {
  return container.find("EncryptedPackage") != nullptr && container.find("EncryptionInfo") != nullptr;
}

File decrypt_package(CompoundEntry& container, std::string_view password) {
  constexpr std::size_t kBlockBytes = 4096, kSizeBytes = 8;
  constexpr U16 kStandard = 2, kAgile = 4;
  const std::string_view info = container.find("EncryptionInfo")->bytes,
                         package = container.find("EncryptedPackage")->bytes;
  const U16 method = get<U16>(info, 2);
  if ((method != kStandard && method != kAgile) || info.size() < 8) throw unknown_method();
  const Decrypt decrypt = method == kAgile ? agile_method(info.substr(8), password) : standard_method(info, password);

  File plain = File::temporary();
  const auto size = get<std::uint64_t>(package, 0);
  if (size > package.size() - kSizeBytes) throw damaged();
  for (std::size_t at = 0; at < size; at += kBlockBytes) {
    plain.write(decrypt(package.substr(kSizeBytes + at, kBlockBytes), at / kBlockBytes).substr(0, size - at));
  }
  return plain;
}

bool are_encrypted(std::string_view records) { return file_pass(records).has_value(); }

void decrypt_records(std::string& records, std::string_view password) {
  constexpr std::size_t kBlockBytes = 1024;
  constexpr U16 kRc4 = 1;
  const std::string_view lock = file_pass(records).value();
  if (get<U16>(lock, 0) != kRc4) throw unknown_method();
  const Decrypt decrypt = rc4_method(lock.substr(2), password);

  // The cipher runs over the whole stream, but headers, and the records that say where things are, stay plain.
  std::string plain;
  for (std::size_t at = 0; at < records.size(); at += kBlockBytes) {
    plain += decrypt(std::string_view(records).substr(at, kBlockBytes), at / kBlockBytes);
  }
  for (std::size_t at = 0; at + kHeaderBytes <= records.size();) {
    const Id id = get<Id>(records, at);
    const std::size_t size = get<U16>(records, at + 2);
    const std::size_t kept = kHeaderBytes + (id == Id::Bof ? size : id == Id::BoundSheet ? sizeof(U32) : 0);
    plain.replace(at, kept, records, at, kept);
    at += kHeaderBytes + size;
  }
  records = std::move(plain);
}

}  // namespace samovar::excel
