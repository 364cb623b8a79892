package io.belfry.push.gateway;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.belfry.push.gateway.settings.GatewayLimits;
import io.belfry.push.json.JsonValue;
import io.belfry.push.token.Bearer;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketDecoderConfig;
import io.netty.util.concurrent.FastThreadLocal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Answers requests on the gateway's port, until one opens a WebSocket or an event stream. */
final class HttpEntry extends SimpleChannelInboundHandler<HttpObject> {
  private static final int HEADER_BYTES = 32 << 10;

  private static final Pattern LAST_EVENT_ID =
      Pattern.compile("(evs_)?last[-_]?event[-_]?id", Pattern.CASE_INSENSITIVE);

  /** A few are read, and none is passed on or sent back. */
  private static final HttpHeadersFactory UNCHECKED_HEADERS =
      DefaultHttpHeadersFactory.headersFactory().withValidation(false);

  private static final byte[] WEB_SOCKET_GUID =
      "258EAFA5-E914-47DA-95CA-C5AB0DC85B11".getBytes(US_ASCII);
  private static final FastThreadLocal<MessageDigest> SHA_1 =
      new FastThreadLocal<>() {
        @Override
        protected MessageDigest initialValue() throws NoSuchAlgorithmException {
          return MessageDigest.getInstance("SHA-1");
        }
      };

  /** The decoders' settings, which all of a gateway's connections share. */
  record Decoding(HttpDecoderConfig requests, WebSocketDecoderConfig frames) {
    static Decoding within(GatewayLimits limits) {
      return new Decoding(
          new HttpDecoderConfig()
              .setMaxInitialLineLength(limits.frameBytes())
              .setMaxHeaderSize(HEADER_BYTES)
              .setHeadersFactory(UNCHECKED_HEADERS),
          WebSocketDecoderConfig.newBuilder()
              .maxFramePayloadLength(limits.frameBytes())
              .closeOnProtocolViolation(false)
              .build());
    }
  }

  private final Hub hub;
  private final Link link;
  private final Decoding decoding;

  private HttpEntry(Hub hub, Link link, Decoding decoding) {
    this.hub = hub;
    this.link = link;
    this.decoding = decoding;
  }

  static void install(ChannelPipeline pipeline, Hub hub, Link link, Decoding decoding) {
    // Named, as making up a name costs a look-up and a search of the pipeline.
    pipeline.addLast("http", new HttpRequestDecoder(decoding.requests()));
    pipeline.addLast("entry", new HttpEntry(hub, link, decoding));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
    if (!(part instanceof HttpRequest request) || link.ending()) {
      return;
    }
    if (request.decoderResult().cause() instanceof TooLongFrameException) {
      refuse(
          HttpResponseStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
          "The URL is longer than limits.client-frame, or the headers than 32 KB.");
    } else if (request.decoderResult().isFailure()) {
      refuse(HttpResponseStatus.BAD_REQUEST, "This is not an HTTP request.");
    } else if (request.method().equals(HttpMethod.OPTIONS)) {
      reply(HttpReplies.PREFLIGHT, false);
    } else {
      route(context, request);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    link.fail(cause);
  }

  private void route(ChannelHandlerContext context, HttpRequest request) {
    QueryStringDecoder uri = new QueryStringDecoder(request.uri());
    switch (request.method().equals(HttpMethod.GET) ? uri.rawPath() : "") {
      case "/v1/ws" -> openWebSocket(context, request.headers());
      case "/v1/events" -> openEvents(context, request, uri);
      case "/v1/probe" -> probe(HttpUtil.isKeepAlive(request) && !link.blocked());
      default ->
          refuse(
              HttpResponseStatus.NOT_FOUND,
              "A gateway serves GET /v1/ws, /v1/events and /v1/probe. The API is on http.port.");
    }
  }

  private void openWebSocket(ChannelHandlerContext context, HttpHeaders headers) {
    String key = headers.get(HttpHeaderNames.SEC_WEBSOCKET_KEY);
    if (key == null
        || !headers.containsValue(HttpHeaderNames.UPGRADE, HttpHeaderValues.WEBSOCKET, true)
        || !"13".equals(headers.get(HttpHeaderNames.SEC_WEBSOCKET_VERSION))) {
      refuse(
          HttpResponseStatus.BAD_REQUEST,
          "This is not a WebSocket handshake of version 13. A proxy must pass Upgrade on.");
      return;
    }
    MessageDigest sha1 = SHA_1.get();
    sha1.update(key.getBytes(US_ASCII));
    link.write(HttpReplies.upgrade(hub.scratch(), sha1.digest(WEB_SOCKET_GUID)));
    ChannelPipeline pipeline = context.pipeline();
    pipeline.replace(this, "frames", new WebSocketReader(hub, link));
    // Last, because the old decoder hands on at once any bytes that came behind the request.
    pipeline.replace(
        HttpRequestDecoder.class, "decoder", new WebSocket13FrameDecoder(decoding.frames()));
  }

  private void openEvents(
      ChannelHandlerContext context, HttpRequest request, QueryStringDecoder uri) {
    ClientFrame hello;
    try {
      hello = hello(request.headers(), uri.parameters());
    } catch (IllegalArgumentException quotesTheToken) {
      refuse(HttpResponseStatus.BAD_REQUEST, "The query has a malformed %-escape.");
      return;
    }
    // No pong comes back, so the kernel has to notice a peer that no longer takes our pings.
    int silence = (int) Math.min(hub.limits().silence().toMillis(), Integer.MAX_VALUE);
    context.channel().config().setOption(EpollChannelOption.TCP_USER_TIMEOUT, silence);
    link.ignoreInput();
    context.pipeline().remove(HttpRequestDecoder.class);
    boolean chunked = request.protocolVersion().compareTo(HttpVersion.HTTP_1_1) >= 0;
    new Conversation(hub, link, chunked ? EventWire.CHUNKED : EventWire.UNTIL_CLOSE).receive(hello);
  }

  private static ClientFrame hello(HttpHeaders headers, Map<String, List<String>> query) {
    String bearer =
        requireNonNullElse(Bearer.credential(headers.get(HttpHeaderNames.AUTHORIZATION)), "");
    return new ClientFrame(
        ClientFrame.Type.HELLO,
        query.getOrDefault("token", List.of(bearer)).get(0),
        cursor(headers, query),
        query.getOrDefault("topics", List.of()).stream()
            .flatMap(list -> Arrays.stream(list.split(",")))
            .map(String::strip)
            .filter(topic -> !topic.isEmpty())
            .toList());
  }

  /**
   * A library adds the last event's id to the address that the page gave it, so that is newer than
   * any {@code cursor} there. Polyfills send it in the query, each under its own spelling.
   */
  private static String cursor(HttpHeaders headers, Map<String, List<String>> query) {
    List<String> given = new ArrayList<>(headers.getAll("Last-Event-ID"));
    query.forEach(
        (name, values) -> {
          if (LAST_EVENT_ID.matcher(name).matches()) {
            given.add(values.get(values.size() - 1));
          }
        });
    given.addAll(query.getOrDefault("cursor", List.of()));
    return given.stream().filter(text -> !text.isEmpty()).findFirst().orElse("");
  }

  private void probe(boolean keepAlive) {
    Census census = hub.census();
    String body =
        "{\"gateway\":%s,\"ready\":%s,\"connections\":%s,\"welcomed\":%s,\"sent\":%s}"
            .formatted(
                JsonValue.quote(hub.settings().name()),
                hub.ready(),
                census.connections(),
                census.welcomed(),
                census.sent());
    reply(HttpReplies.json(body, keepAlive), keepAlive);
  }

  private void refuse(HttpResponseStatus status, String detail) {
    reply(HttpReplies.problem(status, detail), false);
  }

  private void reply(String response, boolean keepAlive) {
    link.write(hub.scratch().writeBytes(response.getBytes(UTF_8)));
    if (keepAlive) {
      hub.lobby().enter(link);
    } else {
      link.end();
    }
  }
}
