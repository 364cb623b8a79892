package io.belfry.push.dispatch;

import io.belfry.http.HttpFailure;
import io.belfry.http.OutboundClient;
import io.belfry.http.Request;
import io.belfry.http.Response;
import io.belfry.push.registry.GatewayRecord;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import javax.net.ssl.X509TrustManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Calls a gateway's probe route. Each call has a thread, so a hung gateway delays no other. */
public final class Prober {
  private static final Logger LOG = LoggerFactory.getLogger(Prober.class);
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(2);

  /** Longer, because a busy process can need seconds for the steps of its first TLS handshake. */
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private static final int MAX_ANSWER_BYTES = 4096;
  private static final JsonMapper JSON = new JsonMapper();
  static final Executor THREADS =
      Executors.newCachedThreadPool(new DefaultThreadFactory("probe", true));

  /**
   * A gateway's certificate names its public host, not the address that is probed. A probe sends no
   * secret and its answer changes no address, so it needs no more trust than plain HTTP gives.
   */
  private static final OutboundClient CLIENT =
      OutboundClient.forProbes(
          (X509TrustManager) InsecureTrustManagerFactory.INSTANCE.getTrustManagers()[0],
          READ_TIMEOUT);

  private Prober() {}

  /** Blocks for a few seconds at most. */
  public static boolean answers(GatewayRecord gateway) {
    return probe(gateway) instanceof ProbeResult.Answer;
  }

  /** Never fails, because a gateway is not probed again until its last probe has a result. */
  static CompletableFuture<ProbeResult> start(GatewayRecord gateway) {
    return CompletableFuture.supplyAsync(() -> probe(gateway), THREADS)
        .exceptionally(
            failure -> {
              LOG.error("The probe of gateway {} failed", gateway.name(), failure);
              return new ProbeResult.NoAnswer("the probe itself failed");
            });
  }

  private static ProbeResult probe(GatewayRecord gateway) {
    try {
      Response response =
          CLIENT.send(new Request("GET", gateway.probe(), TIMEOUT).readAtMost(MAX_ANSWER_BYTES));
      if (!response.successful()) {
        return new ProbeResult.NoAnswer("HTTP " + response.status());
      }
      ProbeResult.Answer answer = JSON.readValue(response.body(), ProbeResult.Answer.class);
      return answer != null && gateway.name().equals(answer.gateway())
          ? answer
          : new ProbeResult.NoAnswer("something else answers there");
    } catch (HttpFailure e) {
      return e.refused() ? new ProbeResult.Refused() : new ProbeResult.NoAnswer(e.getMessage());
    } catch (JacksonException notAGateway) {
      return new ProbeResult.NoAnswer("something else answers there");
    }
  }
}
