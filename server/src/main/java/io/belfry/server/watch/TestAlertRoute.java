package io.belfry.server.watch;

import static io.netty.handler.codec.http.HttpMethod.POST;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.belfry.monitor.admin.AdminService;
import io.belfry.monitor.admin.Status.GroupView;
import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.notice.Notice;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.Call;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * Sends a test notice from this process, bypassing alert routes, pacing and the outbox. That proves
 * nothing about the alert routes, so it checks them separately.
 */
record TestAlertRoute(AdminService admin, Supplier<Policy> policy) {
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Result(String channel, boolean ok, @Nullable String error) {}

  void mount(Api api) {
    api.blocking(POST, "/v1/test-alert", Access.OPERATOR, this::answer);
  }

  private Object answer(Call call) throws InterruptedException {
    Policy current = policy.get();
    Notice notice =
        Notice.test(
            UUID.randomUUID().toString(), Instant.now(), current.language(), current.consoleUrl());
    List<CompletableFuture<Result>> sends = new ArrayList<>();
    String name = call.json().only("channel").nonEmptyText("channel").orElse(null);
    for (NamedChannel channel : chosen(current.channels(), name)) {
      sends.add(
          CompletableFuture.supplyAsync(
              () -> send(channel, notice), task -> new Thread(task, "belfry-test-alert").start()));
    }
    List<Result> results = sends.stream().map(CompletableFuture::join).toList();
    results.forEach(result -> admin.channelTested(result.channel(), result.error()));
    try {
      admin.channelsWork(results.stream().filter(Result::ok).map(Result::channel).toList());
    } catch (KeeperException unavailable) {
      // The leader learns that the channels work when it next retries a notice.
    }
    List<String> groups = admin.status(List.of()).groups().stream().map(GroupView::name).toList();
    return Map.of("results", results, "routing", new RouteCheck(current, groups).run());
  }

  private static List<NamedChannel> chosen(List<NamedChannel> all, @Nullable String name) {
    if (all.isEmpty()) {
      throw new ApiError(
          409,
          "This process has no channels. Add one under `channels` in its configuration, or ask a"
              + " monitor that has some.");
    }
    List<NamedChannel> chosen =
        all.stream()
            .filter(channel -> name == null || channel.name().equalsIgnoreCase(name))
            .toList();
    if (chosen.isEmpty()) {
      String names = all.stream().map(NamedChannel::name).collect(Collectors.joining(", "));
      throw new ApiError(404, "There is no such channel. The channels are: " + names + ".");
    }
    return chosen;
  }

  private static Result send(NamedChannel channel, Notice notice) {
    try {
      channel.send(notice);
      return new Result(channel.name(), true, null);
    } catch (ChannelFailure failure) {
      return new Result(channel.name(), false, failure.reason());
    }
  }
}
