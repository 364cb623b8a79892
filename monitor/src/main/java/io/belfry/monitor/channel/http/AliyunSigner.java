package io.belfry.monitor.channel.http;

import static okio.ByteString.encodeUtf8;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.TreeMap;

/** Aliyun's signature V3, for a POST to {@code /} with its parameters in the query and no body. */
public record AliyunSigner(String keyId, String secret) {
  private static final String ALGORITHM = "ACS3-HMAC-SHA256";

  /** The headers to send; the HTTP client adds {@code Host} by itself. */
  Map<String, String> headers(
      String host,
      String action,
      String version,
      Map<String, String> query,
      Instant now,
      String nonce) {
    String bodyHash = encodeUtf8("").sha256().hex();
    Map<String, String> headers = new TreeMap<>();
    headers.put("host", host);
    headers.put("x-acs-action", action);
    headers.put("x-acs-version", version);
    headers.put("x-acs-date", now.truncatedTo(ChronoUnit.SECONDS).toString());
    headers.put("x-acs-signature-nonce", nonce);
    headers.put("x-acs-content-sha256", bodyHash);

    StringBuilder block = new StringBuilder();
    headers.forEach((name, value) -> block.append(name).append(':').append(value).append('\n'));
    String names = String.join(";", headers.keySet());
    String request = String.join("\n", "POST", "/", Endpoint.encode(query), block, names, bodyHash);
    String signed = ALGORITHM + "\n" + encodeUtf8(request).sha256().hex();
    String signature = encodeUtf8(signed).hmacSha256(encodeUtf8(secret)).hex();

    headers.remove("host");
    headers.put(
        "Authorization",
        ALGORITHM + " Credential=" + keyId + ",SignedHeaders=" + names + ",Signature=" + signature);
    return headers;
  }

  /** Hides the secret. */
  @Override
  public String toString() {
    return keyId;
  }
}
