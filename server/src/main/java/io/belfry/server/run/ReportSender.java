package io.belfry.server.run;

import io.belfry.server.run.EndReport.JobEnd;
import io.belfry.server.run.ReportClient.Outcome;
import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a spool's ends to Belfry's HTTP port. */
final class ReportSender extends SpoolSender {
  /** Well under a member's shortest timeout, which starts anew when Belfry is back. */
  static final Duration RETRY_PAUSE = Duration.ofMillis(500);

  private static final Logger LOG = LoggerFactory.getLogger(ReportSender.class);
  private static final String URL_PROPERTY = "belfry.url";
  private static final String KEY_PROPERTY = "belfry.key";

  private final ReportSpool spool;
  private final ReportClient client;

  ReportSender(ReportSpool spool, ReportClient client) {
    super(spool);
    this.spool = spool;
    this.client = client;
  }

  /** Takes the spool's folder as its argument, and system properties with the key on its input. */
  public static void main(String[] args) throws IOException, InterruptedException {
    System.getProperties().load(System.in);
    var client =
        new ReportClient(System.getProperty(URL_PROPERTY), System.getProperty(KEY_PROPERTY));
    new ReportSender(new ReportSpool(Path.of(args[0])), client).sendAndExit();
  }

  @Override
  Map<String, String> detachedProperties() {
    return Map.of(URL_PROPERTY, client.url(), KEY_PROPERTY, client.key());
  }

  @Override
  List<Path> sendUntilIdle(Duration idleLimit) throws IOException, InterruptedException {
    return repeat(this::sendEach, RETRY_PAUSE, idleLimit);
  }

  /**
   * One try at a spooled end, whose file is deleted if it is taken or refused. Its own run and the
   * spool's sender may both call this. They take turns at a job, or the slower copy of a ping could
   * arrive after the job's next one.
   */
  Outcome sendFile(Path file, EndReport report, Duration timeout) throws IOException {
    if (!(report instanceof JobEnd end)) {
      return sendAndDelete(file, report, timeout);
    }
    try (FileLock turn = spool.tryLockJob(end)) {
      return turn == null ? Outcome.DEFERRED : sendAndDelete(file, report, timeout);
    }
  }

  private Outcome sendAndDelete(Path file, EndReport report, Duration timeout) throws IOException {
    Outcome outcome = Files.notExists(file) ? Outcome.TAKEN : report.send(client, timeout);
    if (outcome == Outcome.TAKEN || outcome == Outcome.REFUSED) {
      Files.deleteIfExists(file);
    }
    return outcome;
  }

  private boolean sendEach(List<Path> files) throws IOException {
    boolean sentAll = true;
    Set<String> delayedJobs = new HashSet<>();
    for (Path file : files) {
      EndReport report = readOrDrop(file).orElse(null);
      if (report == null || (report instanceof JobEnd end && delayedJobs.contains(end.key()))) {
        continue;
      }
      switch (sendFile(file, report, ReportClient.TIMEOUT)) {
        case TAKEN, REFUSED -> {}
        case DEFERRED -> {
          sentAll = false;
          if (report instanceof JobEnd end) {
            delayedJobs.add(end.key());
          }
        }
        case AWAY -> {
          return false;
        }
        // The files may be from runs with the right key. They stay, and the lock is freed for one.
        case WRONG_KEY -> throw new IOException("the key is refused");
      }
    }
    return sentAll;
  }

  private Optional<EndReport> readOrDrop(Path file) throws IOException {
    try {
      Optional<EndReport> report = spool.read(file);
      if (report.isEmpty()) {
        LOG.warn("{} is damaged, so the end of a program goes unreported", file);
        Files.delete(file);
      }
      return report;
    } catch (NoSuchFileException sentByItsOwnRun) {
      return Optional.empty();
    }
  }
}
