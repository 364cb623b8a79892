package io.belfry.server.run;

import io.belfry.server.run.EndReport.JobEnd;
import io.belfry.server.run.ReportClient.Outcome;
import java.io.IOException;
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

  private boolean sendEach(List<Path> files) throws IOException {
    boolean sentAll = true;
    Set<String> delayedJobs = new HashSet<>();
    for (Path file : files) {
      Optional<EndReport> report = read(file);
      Optional<String> job =
          report.filter(JobEnd.class::isInstance).map(JobEnd.class::cast).map(end -> end.key());
      if (job.filter(delayedJobs::contains).isPresent()) {
        continue;
      }
      Outcome outcome =
          report.map(end -> end.send(client, ReportClient.TIMEOUT)).orElse(Outcome.REFUSED);
      switch (outcome) {
        case TAKEN, REFUSED -> Files.deleteIfExists(file);
        case DEFERRED -> {
          sentAll = false;
          job.ifPresent(delayedJobs::add);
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

  private Optional<EndReport> read(Path file) throws IOException {
    try {
      Optional<EndReport> report = spool.read(file);
      if (report.isEmpty()) {
        LOG.warn("{} is damaged, so the end of a program goes unreported", file);
      }
      return report;
    } catch (NoSuchFileException sentByItsOwnRun) {
      return Optional.empty();
    }
  }
}
