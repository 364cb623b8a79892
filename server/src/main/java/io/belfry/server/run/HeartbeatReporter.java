package io.belfry.server.run;

import io.belfry.member.MemberHealth;
import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberRecord;
import io.belfry.member.format.Origin;
import io.belfry.server.run.process.ProcessExit;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reports a program over HTTP as a member, with heartbeats and a farewell. */
public final class HeartbeatReporter implements Reporter {
  /** A wrong name throws {@link IllegalArgumentException}. */
  public record Settings(
      String group, @Nullable String name, Duration timeout, @Nullable Duration stallAfter) {
    public Settings {
      MemberId.checkName("group", group);
      if (name != null) {
        MemberId.checkName("name", name);
      }
    }
  }

  /** The program as a member. */
  private record Joined(MemberId id, Origin origin, long sinceNanos) {}

  private final ReportClient client;
  private final Settings settings;
  private final EndDelivery delivery;
  private @Nullable Joined joined;
  private @Nullable HeartbeatLoop heartbeats;

  public HeartbeatReporter(ReportClient client, Settings settings, Duration linger) {
    this.client = client;
    this.settings = settings;
    delivery = new EndDelivery(client, linger);
  }

  @Override
  public Runnable reportStart(long pid) {
    Joined member = join(pid);
    joined = member;
    var health =
        new MemberHealth(
            member.origin(), settings.stallAfter(), System::nanoTime, InstantSource.system());
    heartbeats =
        new HeartbeatLoop(
            settings.timeout(),
            health::toRecord,
            (record, limit) -> client.post("/v1/heartbeats", heartbeat(member, record), limit));
    heartbeats.start();
    delivery.sendEarlierEnds();
    return health::progress;
  }

  @Override
  public void reportExit(ProcessExit exit, String output, StopSignal stop)
      throws InterruptedException {
    Joined member = joined == null ? join(ProcessHandle.current().pid()) : joined;
    long endedNanos = System.nanoTime();
    if (heartbeats != null) {
      heartbeats.stop();
    }
    Farewell farewell =
        exit.stoppedOnRequest()
            ? new Farewell(member.origin(), true, null, null)
            : new Farewell(member.origin(), exit.status() == 0, exit.status(), null);
    Duration uptime = Duration.ofNanos(endedNanos - member.sinceNanos());
    ObjectNode body = body(member, farewell.withUptime(uptime).toBytes());
    if (!farewell.clean() && !output.isEmpty()) {
      body.put("output", output);
    }
    delivery.deliver(new EndReport.MemberEnd(body, endedNanos), stop);
  }

  private Joined join(long pid) {
    Origin origin = Origin.startingHere(pid);
    String name = Objects.requireNonNullElse(settings.name(), origin.defaultName());
    return new Joined(MemberId.newProcess(name), origin, System.nanoTime());
  }

  private ObjectNode heartbeat(Joined member, MemberRecord record) {
    return body(member, record.toBytes()).put("timeout", settings.timeout().toMillis() + "ms");
  }

  /**
   * A request has the fields of the node's data, and in place of its version, those of its path.
   */
  private ObjectNode body(Joined member, byte[] nodeData) {
    ObjectNode body = (ObjectNode) JsonMapper.shared().readTree(nodeData);
    body.remove("version");
    return body.put("group", settings.group())
        .put("member", member.id().name())
        .put("process", member.id().process());
  }
}
