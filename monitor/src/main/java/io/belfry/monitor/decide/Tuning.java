package io.belfry.monitor.decide;

import java.time.Duration;

/**
 * The numbers behind the monitor's decisions.
 *
 * @param burst how many notices an idle channel gets before {@code pace} applies
 * @param flapDeaths how many deaths of one name within {@code flapWindow} are a crash loop
 * @param zooKeeperAfter how long ZooKeeper may be unreachable unreported
 * @param channelAfter how long a channel may fail unreported, if the failure may pass by itself
 * @param openAlerts the most incidents that may be open or waiting for delivery
 */
public record Tuning(
    int burst,
    Duration pace,
    Duration remindEvery,
    int flapDeaths,
    Duration flapWindow,
    Duration zooKeeperAfter,
    Duration channelAfter,
    int membersPerGroup,
    int openAlerts) {

  public static final Tuning DEFAULT =
      new Tuning(
          3,
          Duration.ofSeconds(30),
          Duration.ofHours(4),
          3,
          Duration.ofMinutes(10),
          Duration.ofSeconds(15),
          Duration.ofSeconds(30),
          10_000,
          20_000);
}
