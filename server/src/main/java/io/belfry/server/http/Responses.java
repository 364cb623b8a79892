package io.belfry.server.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CACHE_CONTROL;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Arrays;
import tools.jackson.databind.json.JsonMapper;

/** Builds Netty's responses. {@link RequestHandler} adds what depends on the request. */
final class Responses {
  private Responses() {}

  static FullHttpResponse empty(int status) {
    return new DefaultFullHttpResponse(
        HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status), Unpooled.EMPTY_BUFFER);
  }

  static FullHttpResponse bytes(int status, CharSequence type, byte[] body) {
    var response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status), Unpooled.wrappedBuffer(body));
    response.headers().set(CONTENT_TYPE, type);
    return response;
  }

  /** The body ends in a line break, for a terminal's sake. */
  static FullHttpResponse json(int status, CharSequence type, Object value) {
    byte[] json = JsonMapper.shared().writeValueAsBytes(value);
    byte[] line = Arrays.copyOf(json, json.length + 1);
    line[json.length] = '\n';
    FullHttpResponse response = bytes(status, type, line);
    response.headers().set(CACHE_CONTROL, "no-store");
    return response;
  }
}
