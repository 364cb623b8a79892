package io.belfry.push.gateway.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.belfry.push.json.JsonText;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Base64;

/** The few HTTP responses of a gateway, as text, so that no connection needs an encoder. */
final class HttpResponses {
  /** Pages of any origin may connect: the credential is a token that they pass, never a cookie. */
  private static final String COMMON =
      "Access-Control-Allow-Origin: *\r\nCache-Control: no-store, no-transform\r\n";

  static final String PREFLIGHT =
      head(
          HttpResponseStatus.NO_CONTENT,
          "Access-Control-Allow-Methods: GET",
          "Access-Control-Allow-Headers: Authorization, Last-Event-ID, Cache-Control",
          "Access-Control-Max-Age: 86400",
          "Connection: close");

  private static final byte[] UPGRADE =
      ("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
              + "Sec-WebSocket-Accept: ")
          .getBytes(US_ASCII);
  private static final byte[] END = "\r\n\r\n".getBytes(US_ASCII);

  private HttpResponses() {}

  static String head(HttpResponseStatus status, String... headers) {
    return "HTTP/1.1 " + status + "\r\n" + COMMON + String.join("\r\n", headers) + "\r\n\r\n";
  }

  /** Writes the answer to a WebSocket handshake, given the digest of its key. */
  static ByteBuf upgrade(ByteBuf out, byte[] digest) {
    return out.writeBytes(UPGRADE).writeBytes(Base64.getEncoder().encode(digest)).writeBytes(END);
  }

  static String json(String body, boolean keepAlive) {
    return withBody(HttpResponseStatus.OK, "application/json", body, keepAlive);
  }

  static String problem(HttpResponseStatus status, String detail) {
    String body =
        "{\"title\":\"%s\",\"status\":%s,\"detail\":%s}"
            .formatted(status.reasonPhrase(), status.code(), JsonText.quote(detail));
    return withBody(status, "application/problem+json", body, false);
  }

  private static String withBody(
      HttpResponseStatus status, String type, String json, boolean keepAlive) {
    String body = json + "\n";
    return head(
            status,
            "Content-Type: " + type,
            "Content-Length: " + ByteBufUtil.utf8Bytes(body),
            "Connection: " + (keepAlive ? "keep-alive" : "close"))
        + body;
  }
}
