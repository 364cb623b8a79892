package io.belfry.server.watch;

import static io.belfry.server.watch.oncall.OperatorInput.withZooKeeper;
import static io.netty.handler.codec.http.HttpMethod.POST;

import io.belfry.monitor.admin.AdminService;
import io.belfry.monitor.admin.ChannelTester;
import io.belfry.monitor.admin.Status;
import io.belfry.monitor.admin.Status.ChannelView;
import io.belfry.monitor.admin.Status.GroupView;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.state.Candidate;
import io.belfry.monitor.state.ChannelTest.Outcome;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.Call;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * Sends a test notice from this process, or from the leader if only that has the channel. A test
 * proves nothing about the alert routes, so this process's are checked separately.
 */
record TestAlertRoute(AdminService admin, Supplier<Policy> policy) {
  void mount(Api api) {
    api.blocking(POST, "/v1/test-alert", Access.OPERATOR, withZooKeeper(this::answer));
  }

  private Object answer(Call call) throws KeeperException, InterruptedException {
    Policy current = policy.get();
    String name = call.json().only("channel").nonEmptyText("channel").orElse(null);
    List<String> own = current.channels().stream().map(NamedChannel::name).toList();
    List<String> chosen = chosen(own, name);
    if (chosen.isEmpty()) {
      return askLeader(own, name);
    }
    List<Outcome> results = ChannelTester.send(current, chosen).join();
    recordResults(results);
    List<String> groups = admin.status(List.of()).groups().stream().map(GroupView::name).toList();
    return Map.of("results", results, "routing", new RouteCheck(current, groups).run());
  }

  private Object askLeader(List<String> own, @Nullable String name)
      throws KeeperException, InterruptedException {
    Status status = admin.status(List.of());
    List<String> leaders = status.channels().stream().map(ChannelView::name).toList();
    List<String> chosen = chosen(leaders, name);
    if (chosen.isEmpty()) {
      throw noSuchChannel(Stream.concat(own.stream(), leaders.stream()).distinct().toList());
    }
    Candidate leader = admin.leader().orElse(null);
    if (leader == null) {
      throw new ApiError(409, "This process lacks the channel, and no monitor is running.");
    }
    if (leader.revision() < Candidate.REVISION) {
      throw new ApiError(
          409,
          "This process lacks the channel, and the leader is too old to test it for another."
              + " Upgrade %s, or test there.".formatted(leader.name()));
    }
    List<Outcome> results = admin.testAtLeader(chosen).orElse(List.of());
    if (results.isEmpty()) {
      throw new ApiError(503, "The leader has not said how the test went. Try again.");
    }
    recordResults(results);
    return Map.of("results", results, "sentBy", leader.name());
  }

  private void recordResults(List<Outcome> results) throws InterruptedException {
    results.forEach(result -> admin.channelTested(result.channel(), result.error()));
    try {
      admin.channelsWork(results.stream().filter(Outcome::ok).map(Outcome::channel).toList());
    } catch (KeeperException unavailable) {
      // The leader learns that the channels work when it next retries a notice.
    }
  }

  private static List<String> chosen(List<String> all, @Nullable String name) {
    return all.stream().filter(channel -> name == null || channel.equalsIgnoreCase(name)).toList();
  }

  private static ApiError noSuchChannel(List<String> known) {
    return known.isEmpty()
        ? new ApiError(
            409,
            "This process has no channels, nor has the leader. Add one under `channels` in the"
                + " monitors' configuration.")
        : new ApiError(
            404, "There is no such channel. The channels are: " + String.join(", ", known) + ".");
  }
}
