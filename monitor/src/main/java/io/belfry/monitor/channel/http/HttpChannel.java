package io.belfry.monitor.channel.http;

import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.ChannelFailure;
import java.time.Duration;

/** A channel with one endpoint. */
public abstract class HttpChannel implements Channel {
  /** Providers count messages by the minute. */
  protected static final Duration THROTTLE_WAIT = Duration.ofMinutes(1);

  protected final Endpoint endpoint;

  protected HttpChannel(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  @Override
  public final void check() throws ChannelFailure {
    endpoint.requestRoot();
  }
}
