package io.belfry.server.run;

import io.belfry.server.run.EndReport.JobEnd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets a program's end to Belfry's HTTP port. The end is in the spool from before the first try, so
 * it survives a kill of {@code run}, and the job's next run sees that it must wait for it.
 */
final class EndDelivery {
  private static final Logger LOG = LoggerFactory.getLogger(EndDelivery.class);

  /** How long {@code run} goes on trying without {@code --linger}. */
  private static final Duration FIRST_WAIT = Duration.ofSeconds(3);

  private static final Duration ATTEMPT_TIMEOUT = Duration.ofSeconds(5);
  private static final String DESTINATION = "Belfry";

  private final ReportClient client;
  private final Duration linger;
  private final ReportSpool spool;
  private final ReportSender sender;

  EndDelivery(ReportClient client, Duration linger) {
    this.client = client;
    this.linger = linger;
    spool = new ReportSpool(Spool.folderFor(client.url()));
    sender = new ReportSender(spool, client);
  }

  /** Sends in the background what earlier runs have left. */
  void sendEarlierEnds() {
    sender.startThread();
  }

  /** Tells whether the ends of this job that are in the spool now have left it. */
  BooleanSupplier turnOf(String job) {
    try {
      List<Path> earlier = spool.endsOf(job);
      return () -> earlier.stream().noneMatch(Files::exists);
    } catch (IOException unreadable) {
      // Then no run of this user can send what is in it.
      return () -> true;
    }
  }

  /** Returns when Belfry has answered for good, or the end has been left to a detached process. */
  void deliver(EndReport report, StopSignal stop) throws InterruptedException {
    long startNanos = System.nanoTime();
    BooleanSupplier inTurn = report instanceof JobEnd end ? turnOf(end.job()) : () -> true;
    Path file = null;
    IOException notKept = null;
    try {
      file = spool.add(report);
    } catch (IOException failure) {
      notKept = failure;
    }
    Path stored = file;
    BooleanSupplier attempt = () -> attempt(report, stored, inTurn);
    boolean done = attempt.getAsBoolean() || retry(attempt, startNanos, FIRST_WAIT, stop);
    if (!done) {
      if (notKept == null) {
        spool.warnWaiting(DESTINATION);
      } else {
        spool.warnNotKept(DESTINATION, notKept);
      }
      done = retry(attempt, startNanos, linger, stop);
    }
    if (done && stored != null) {
      Spool.removeSent(stored);
    }
    sender.finish(done);
  }

  /** Returns whether no further try is needed. */
  private boolean attempt(EndReport report, @Nullable Path stored, BooleanSupplier inTurn) {
    if (!inTurn.getAsBoolean()) {
      sender.startThread();
      return false;
    }
    if (stored != null) {
      try {
        return !sender.sendFile(stored, report, ATTEMPT_TIMEOUT).worthRetrying();
      } catch (IOException failure) {
        LOG.debug("The end is sent without the spool: {}", failure.toString());
      }
    }
    return !report.send(client, ATTEMPT_TIMEOUT).worthRetrying();
  }

  private static boolean retry(
      BooleanSupplier attempt, long startNanos, Duration limit, StopSignal stop)
      throws InterruptedException {
    while (!stop.arrived()
        && Duration.ofNanos(System.nanoTime() - startNanos).compareTo(limit) < 0) {
      Thread.sleep(ReportSender.RETRY_PAUSE.toMillis());
      if (attempt.getAsBoolean()) {
        return true;
      }
    }
    return false;
  }
}
