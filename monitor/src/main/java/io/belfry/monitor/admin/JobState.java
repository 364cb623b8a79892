package io.belfry.monitor.admin;

import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.job.Job;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** How a job stands, in one word. The first that applies is its state. */
public enum JobState {
  OVERDUE,
  FAILED,
  MISSED,
  RUNNING,
  /** Its due time has passed, but not its grace. */
  LATE,
  /** No run has ended yet. */
  NEW,
  OK;

  /** The incidents are the unresolved ones of the job's member. */
  public static JobState of(Job job, List<Incident> incidents, Instant now) {
    List<AlertKind> open = incidents.stream().map(Incident::kind).toList();
    if (open.contains(AlertKind.JOB_OVERDUE)) {
      return OVERDUE;
    }
    if (open.contains(AlertKind.JOB_FAILED)) {
      return FAILED;
    }
    if (open.contains(AlertKind.JOB_MISSED)) {
      return MISSED;
    }
    if (!job.running().isEmpty()) {
      return RUNNING;
    }
    if (now.isAfter(job.due())) {
      return LATE;
    }
    return job.last() == null ? NEW : OK;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
