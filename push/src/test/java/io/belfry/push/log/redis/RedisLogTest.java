package io.belfry.push.log.redis;

import static io.belfry.push.support.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.push.log.LogContract;
import io.belfry.push.log.LogSettings;
import io.belfry.push.log.MessageLog;
import io.belfry.push.log.MessageLog.End;
import io.belfry.push.log.Recorder;
import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisIdentity;
import io.belfry.push.redis.RedisSettings;
import io.belfry.testkit.Child;
import io.belfry.testkit.Ports;
import io.belfry.testkit.RedisServer;
import io.belfry.testkit.Relay;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedisLogTest extends LogContract {
  @TempDir Path folder;
  private RedisServer server;

  @BeforeEach
  void startRedis() {
    server = keep(new RedisServer(folder, "--repl-diskless-sync-delay", "0"));
  }

  @Override
  protected MessageLog open(LogSettings settings) {
    return open(RedisSettings.of(server.url()), settings);
  }

  private MessageLog open(RedisSettings redis, LogSettings settings) {
    return keep(new RedisLog(keep(new Redis(redis)), settings, new SimpleMeterRegistry()));
  }

  @Test
  void aRestartFromAnOlderSnapshotIsANewEpochEvenWithNoTraffic() {
    MessageLog log = open(USUAL);
    Recorder reader = Recorder.on(log, 0);
    append(log, 0, "saved").join();
    server.command("SAVE");
    append(log, 0, "lost").join();
    reader.awaitRecord("lost");

    server.close();
    assertThatThrownBy(() -> append(log, 0, "refused").join()).isNotNull();
    eventually().until(() -> !log.reachable());
    server.restart();
    reader.awaitStarts(2);
    appendOnceBack(log, 0, "new");

    assertThat(reader.awaitRecord("new").records()).containsExactly("saved", "lost", "new");
    assertThat(reader.lastStart().epoch()).isNotEqualTo(reader.starts().get(0).epoch());
    eventually().until(log::reachable);
  }

  @Test
  void aFlushIsANewEpochEvenWhenTheOffsetsAreRefilledAtOnce() {
    MessageLog log = open(USUAL);
    Recorder reader = Recorder.on(log, 0);
    append(log, 0, "old").join();
    reader.awaitRecord("old");

    server.command("FLUSHALL");
    append(log, 0, "first", "second").join();

    assertThat(reader.awaitRecord("second").sinceStart()).containsExactly("first", "second");
    assertThat(reader.lastStart()).isEqualTo(new End(log.end(0).join().epoch(), 0));
    assertThat(reader.starts()).hasSize(2).doesNotHaveDuplicates();
  }

  @Test
  void aReaderThatWasCutOffGoesOnUnlessRecordsAreGone() {
    Relay relay = keep(new Relay(server.port()));
    MessageLog writer = open(USUAL);
    MessageLog cutOff = open(RedisSettings.of("redis://" + relay.address()), USUAL);
    Recorder whole = Recorder.on(cutOff, 0);
    Recorder deleted = Recorder.on(cutOff, 1);
    Recorder damaged = Recorder.on(cutOff, 2);
    long epoch = whole.lastStart().epoch();

    relay.cut();
    append(writer, 0, "meanwhile").join();
    append(writer, 1, "a", "b").join();
    server.command("DEL", "belfry:v1:log:1");
    server.command("HINCRBY", "belfry:v1:log:state", "end:2", "1");
    server.command("XADD", "belfry:v1:log:2", epoch + "-1", "at", "1", "records", "junk");
    append(writer, 2, "after").join();
    relay.mend();

    assertThat(whole.awaitRecord("meanwhile").starts()).hasSize(1);
    assertThat(deleted.awaitStarts(2).lastStart()).isEqualTo(new End(epoch, 2));
    assertThat(damaged.awaitRecord("after").lastStart()).isEqualTo(new End(epoch, 1));
  }

  @Test
  void anAppendWhoseReplyWasLostIsNotSentAgain() {
    Relay relay = keep(new Relay(server.port()));
    MessageLog log = open(RedisSettings.of("redis://" + relay.address()), USUAL);
    append(log, 0, "a").join();

    relay.freeze();
    CompletableFuture<Void> unanswered = append(log, 0, "b");
    assertThatThrownBy(unanswered::join).hasMessageContaining("timed out");
    relay.cut();
    relay.mend();
    appendOnceBack(log, 0, "c");

    assertThat(Recorder.on(log, 0).records()).containsExactly("a", "c");
  }

  @Test
  void theCapBoundsAllPartitionsTogetherAndTheLargestIsTrimmed() {
    MessageLog log = open(new LogSettings(2, Duration.ofHours(1), 1 << 20));
    append(log, 1, "oldest").join();
    for (int i = 0; i < 500; i++) {
      append(log, 0, i + " ".repeat(10_000)).join();
    }

    Recorder reader = Recorder.on(log, 0);
    assertThat(reader.records()).hasSizeBetween(95, 105);
    assertThat(reader.records().get(0).strip())
        .isEqualTo(Long.toString(reader.lastStart().offset()));
    assertThat(server.command("XLEN", "belfry:v1:log:0")).isEqualTo("" + reader.records().size());
    assertThat(server.command("XLEN", "belfry:v1:log:1")).isEqualTo("1");
  }

  @Test
  void aFullRedisStillTakesAppendsAndNewProcesses() {
    server.command("CONFIG", "SET", "maxmemory", "1");
    Redis redis = keep(new Redis(RedisSettings.of(server.url())));
    RedisLog.requireRights(redis);
    assertThat(keep(new RedisIdentity(redis)).id()).isNotEmpty();
    MessageLog log = open(USUAL);
    append(log, 0, "a").join();
    append(log, 0, "b").join();

    assertThat(server.command("SET", "other", "1")).contains("OOM");
    assertThat(Recorder.on(log, 0).records()).containsExactly("a", "b");
    assertThat(log.reachable()).isTrue();
  }

  @Test
  void worksOverTlsWithAPassword() {
    String key = folder.resolve("key.pem").toString();
    Path certificate = folder.resolve("certificate.pem");
    String pem = certificate.toString();
    Child.start(
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
            "-subj",
            "/CN=redis",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-keyout",
            key,
            "-out",
            pem)
        .exitStatus();
    String port = Integer.toString(Ports.free());
    keep(
        new RedisServer(
            folder,
            "--tls-port",
            port,
            "--tls-cert-file",
            pem,
            "--tls-key-file",
            key,
            "--tls-auth-clients",
            "no",
            "--requirepass",
            "p@ss#word"));
    String url = "rediss://:p%40ss%23word@127.0.0.1:" + port + "/3";

    MessageLog log = open(new RedisSettings(url, null, certificate), USUAL);
    append(log, 0, "secret").join();

    assertThat(Recorder.on(log, 0).records()).containsExactly("secret");
    assertThatThrownBy(() -> open(RedisSettings.of(url), USUAL))
        .hasStackTraceContaining("certification path");
  }

  @Test
  void followsSentinelToANewMasterUnderANewEpoch() {
    String master = Integer.toString(server.port());
    keep(new RedisServer(folder, "--replicaof", "127.0.0.1", master));
    eventually().until(() -> server.command("INFO", "replication").contains("state=online"));
    RedisServer sentinel = keep(new RedisServer(folder, "--sentinel"));
    sentinel.command("SENTINEL", "MONITOR", "main", "127.0.0.1", master, "1");
    String url = "redis-sentinel://127.0.0.1:" + sentinel.port() + "/0#main";
    MessageLog log = open(RedisSettings.of(url), USUAL);
    Recorder reader = Recorder.on(log, 0);
    append(log, 0, "before").join();
    reader.awaitRecord("before");

    eventually().until(() -> sentinel.command("SENTINEL", "FAILOVER", "main").equals("OK"));
    server.close();
    appendOnceBack(log, 0, "after");

    assertThat(reader.awaitRecord("after").sinceStart()).containsExactly("after");
    assertThat(reader.lastStart().epoch()).isNotEqualTo(reader.starts().get(0).epoch());
  }

  @Test
  void opensItsKeysWithReceiptsAndSizesAndTrimsByThem() throws Exception {
    String run = server.command("INFO", "server").replaceAll("(?s).*run_id:(\\w+).*", "$1");
    server.script(
        Files.readString(Path.of("src/test/resources/formats/redis-log-1-receipts.txt"))
            .replace("RUN_ID", run));
    MessageLog log = open(USUAL);
    append(log, 1, "three").join();
    Recorder reader = Recorder.on(log, 1);

    assertThat(reader.starts()).containsExactly(new End(1798761600000000L, 1));
    assertThat(reader.records()).containsExactly("two", "three");
  }

  @Test
  void opensVersionOneOfItsKeys() throws Exception {
    String run = server.command("INFO", "server").replaceAll("(?s).*run_id:(\\w+).*", "$1");
    server.script(
        Files.readString(Path.of("src/test/resources/formats/redis-log-1.txt"))
            .replace("RUN_ID", run));
    MessageLog log = open(new LogSettings(2, Duration.ofDays(36_500), 1 << 20));
    Recorder reader = Recorder.on(log, 1);

    assertThat(reader.starts()).containsExactly(new End(1798761600000000L, 7));
    assertThat(reader.records()).containsExactly("one", "two", "three");
    assertThat(reader.lastTime()).isEqualTo(1798761600750L);
    append(log, 1, "four").join();
    assertThat(log.end(1).join().offset()).isEqualTo(11);
  }
}
