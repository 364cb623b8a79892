package io.belfry.http;

import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;

/**
 * Why a request got no answer. The message may be shown anywhere: it never includes a library's
 * message, since those quote URLs and headers. For the same reason there is no cause.
 */
public final class HttpFailure extends Exception {
  private static final long serialVersionUID = 1;
  private static final String CANNOT_CONNECT = "cannot connect to the URL's host and port";

  private final boolean refused;

  HttpFailure(String reason) {
    this(reason, false);
  }

  private HttpFailure(String reason, boolean refused) {
    super(reason, null, false, false);
    this.refused = refused;
  }

  static HttpFailure of(Throwable failure, Duration timeout) {
    String reason = "the connection broke before an answer came";
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ConnectException) {
        return new HttpFailure(CANNOT_CONNECT, true);
      } else if (cause instanceof HttpFailure known) {
        return known;
      } else if (cause instanceof NoRouteToHostException) {
        reason = CANNOT_CONNECT;
      } else if (cause instanceof InterruptedIOException) {
        return new HttpFailure("no answer in time");
      } else if (cause instanceof TimeoutException) {
        return new HttpFailure("no answer within " + timeout.toMillis() + " ms");
      } else if (cause instanceof UnknownHostException) {
        return new HttpFailure("the URL's host name is unknown");
      } else if (cause instanceof CertificateException
          || cause instanceof SSLPeerUnverifiedException) {
        return new HttpFailure("TLS failed: the certificate is not trusted for that host");
      } else if (cause instanceof SSLException) {
        reason = "TLS failed: the port may not be HTTPS";
      } else if (cause instanceof Error) {
        reason = "failed with " + cause.getClass().getName();
      }
    }
    return new HttpFailure(reason);
  }

  /** Whether nothing listens at that port. */
  public boolean refused() {
    return refused;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
