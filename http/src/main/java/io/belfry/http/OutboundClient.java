package io.belfry.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.Proxy;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.ConnectionSpec;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;

/** Sends HTTP requests. Thread-safe. Its threads end when idle, so there is nothing to close. */
public final class OutboundClient {
  /** Uses the Java runtime's proxy settings, and trusts what it trusts. */
  public static final OutboundClient DEFAULT = new OutboundClient(defaults());

  private static final int MAX_IDLE_PROBE_CONNECTIONS = 1024;

  /** Looking up a name ignores time-outs and interrupts, so the caller's thread never does it. */
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          task -> {
            var thread = new Thread(task, "belfry-outbound");
            thread.setDaemon(true);
            return thread;
          });

  private final OkHttpClient client;
  private final OkHttpClient redirectingClient;

  private OutboundClient(OkHttpClient.Builder builder) {
    client = builder.followRedirects(false).build();
    redirectingClient = client.newBuilder().followRedirects(true).build();
  }

  private static OkHttpClient.Builder defaults() {
    // Which versions and ciphers are safe is left to the Java runtime.
    ConnectionSpec tls =
        new ConnectionSpec.Builder(ConnectionSpec.MODERN_TLS)
            .allEnabledTlsVersions()
            .allEnabledCipherSuites()
            .build();
    var libraryDefaults = new OkHttpClient();
    return libraryDefaults
        .newBuilder()
        .protocols(List.of(Protocol.HTTP_1_1))
        .connectionSpecs(List.of(tls, ConnectionSpec.CLEARTEXT))
        .hostnameVerifier(new CommonNameVerifier(libraryDefaults.hostnameVerifier()))
        // Calls are rare, and an idle connection that the server has closed would fail a POST.
        .connectionPool(new ConnectionPool(0, 1, SECONDS))
        // Each request has one time-out for all of its steps.
        .connectTimeout(Duration.ZERO)
        .readTimeout(Duration.ZERO)
        .writeTimeout(Duration.ZERO)
        .addNetworkInterceptor(OutboundClient::refuseDowngrade);
  }

  /** A client that trusts the certificates that this manager trusts. */
  public static OutboundClient trusting(X509TrustManager trust) {
    return new OutboundClient(withTrust(trust));
  }

  /**
   * A client for frequent probes that send no secret. It uses no proxy, keeps its connections open,
   * and does not compare a certificate with the host.
   *
   * @param readTimeout the longest wait for the connection, and for each read
   */
  public static OutboundClient forProbes(X509TrustManager trust, Duration readTimeout) {
    return new OutboundClient(
        withTrust(trust)
            .hostnameVerifier((host, session) -> true)
            .connectTimeout(readTimeout)
            .readTimeout(readTimeout)
            .proxy(Proxy.NO_PROXY)
            .connectionPool(new ConnectionPool(MAX_IDLE_PROBE_CONNECTIONS, 5, SECONDS)));
  }

  private static OkHttpClient.Builder withTrust(X509TrustManager trust) {
    return defaults().sslSocketFactory(tlsContext(trust).getSocketFactory(), trust);
  }

  /** The same trust, for a client of another kind. */
  public static SSLContext tlsContext(X509TrustManager trust) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {trust}, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM has no TLS", e);
    }
  }

  /** Blocks until the answer is read, the request's time is up, or the thread is interrupted. */
  public Response send(Request request) throws HttpFailure {
    if (Thread.currentThread().isInterrupted()) {
      throw new HttpFailure("interrupted");
    }
    Call call;
    try {
      call = (request.followsRedirects ? redirectingClient : client).newCall(request.build());
    } catch (IllegalArgumentException quotesTheValue) {
      throw new HttpFailure("the URL or a header is malformed");
    }
    Future<Response> pending = THREADS.submit(() -> execute(call, request));
    try {
      return pending.get(request.timeout.toMillis(), MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      call.cancel();
      throw HttpFailure.of(e, request.timeout);
    } catch (InterruptedException e) {
      call.cancel();
      Thread.currentThread().interrupt();
      throw new HttpFailure("interrupted");
    }
  }

  private static Response execute(Call call, Request request) throws IOException {
    try (okhttp3.Response response = call.execute()) {
      byte[] body = response.body().byteStream().readNBytes(request.bodyLimit);
      return new Response(response.code(), response.headers(), new String(body, UTF_8));
    }
  }

  private static okhttp3.Response refuseDowngrade(Interceptor.Chain chain) throws IOException {
    if (chain.call().request().isHttps() && !chain.request().isHttps()) {
      throw new IOException(new HttpFailure("a redirect leads from HTTPS to HTTP"));
    }
    return chain.proceed(chain.request());
  }
}
