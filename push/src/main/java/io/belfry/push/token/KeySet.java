package io.belfry.push.token;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.util.JSONObjectUtils;
import io.belfry.http.HttpFailure;
import io.belfry.http.OutboundClient;
import io.belfry.http.Request;
import io.belfry.http.Response;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The public keys that an identity provider lists. */
public record KeySet(List<JWK> keys) {
  private static final Duration TIMEOUT = Duration.ofSeconds(6);
  private static final int MAX_BYTES = 1 << 20;

  /**
   * Blocks for a few seconds at most.
   *
   * @throws IOException whose message may be shown: it quotes neither the URL nor the answer
   */
  public static KeySet fetch(URI url) throws IOException {
    Response response;
    try {
      response =
          OutboundClient.DEFAULT.send(
              new Request("GET", url, TIMEOUT).followRedirects().readAtMost(MAX_BYTES));
    } catch (HttpFailure e) {
      throw new IOException(e.getMessage(), e);
    }
    if (!response.successful()) {
      throw new IOException("HTTP " + response.status());
    }
    try {
      Map<String, Object> set = JSONObjectUtils.parse(response.body());
      if (set != null && set.get("keys") instanceof List<?> entries) {
        return usable(entries);
      }
    } catch (ParseException e) {
      // Its message may quote the answer.
    }
    throw new IOException("the answer is no key set");
  }

  private static KeySet usable(List<?> entries) {
    List<JWK> keys = new ArrayList<>();
    for (Object entry : entries) {
      try {
        if (entry instanceof Map<?, ?> fields) {
          Map<String, Object> key = JSONObjectUtils.newJSONObject();
          fields.forEach((name, value) -> key.put(name.toString(), value));
          keys.add(JWK.parse(key));
        }
      } catch (ParseException unusable) {
        // RFC 7517 says to skip such a key, and use the others. JWKSet.parse would refuse them all.
      }
    }
    return new KeySet(List.copyOf(keys));
  }
}
