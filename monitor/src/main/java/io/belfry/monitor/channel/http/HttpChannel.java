package io.belfry.monitor.channel.http;

import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.ChannelFailure;

/** A channel with one endpoint. */
public interface HttpChannel extends Channel {
  Endpoint endpoint();

  @Override
  default void check() throws ChannelFailure {
    endpoint().requestRoot();
  }
}
