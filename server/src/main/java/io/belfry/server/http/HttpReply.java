package io.belfry.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Arrays;
import tools.jackson.databind.json.JsonMapper;

/**
 * A reply, written as one buffer. Netty's response and its encoder cost more than a publish does.
 *
 * @param headers whole lines, which hold nothing that came from the caller
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record HttpReply(int status, String headers, byte[] body) {
  static HttpReply empty(int status) {
    return new HttpReply(status, "", new byte[0]);
  }

  /** The body ends in a line break, for a terminal's sake. */
  static HttpReply json(int status, String type, Object value) {
    byte[] json = JsonMapper.shared().writeValueAsBytes(value);
    byte[] line = Arrays.copyOf(json, json.length + 1);
    line[json.length] = '\n';
    return new HttpReply(status, "content-type: " + type + "\r\ncache-control: no-store\r\n", line);
  }

  HttpReply with(String moreHeaders) {
    return moreHeaders.isEmpty() ? this : new HttpReply(status, headers + moreHeaders, body);
  }

  ByteBuf encode(ByteBufAllocator allocator, HttpRequest request, boolean keepAlive) {
    String statusLine = request.protocolVersion() + " " + HttpResponseStatus.valueOf(status);
    String length = status == 204 ? "" : "content-length: " + body.length + "\r\n";
    String connection =
        keepAlive == request.protocolVersion().isKeepAliveDefault()
            ? ""
            : keepAlive ? "connection: keep-alive\r\n" : "connection: close\r\n";
    byte[] head = (statusLine + "\r\n" + headers + length + connection + "\r\n").getBytes(US_ASCII);
    ByteBuf out = allocator.ioBuffer(head.length + body.length).writeBytes(head);
    return request.method().equals(HttpMethod.HEAD) ? out : out.writeBytes(body);
  }
}
