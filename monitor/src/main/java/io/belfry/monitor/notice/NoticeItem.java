package io.belfry.monitor.notice;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The latest alert of one incident in a notice.
 *
 * @param firedAndResolved whether the notice holds both the incident's first alert and its
 *     resolution
 */
public record NoticeItem(Alert alert, boolean firedAndResolved) {

  /** One item for each incident, the most urgent first, since a short channel cuts the end. */
  public static List<NoticeItem> of(Notice notice) {
    Map<String, NoticeItem> byIncident = new LinkedHashMap<>();
    for (Alert alert : notice.alerts()) {
      byIncident.merge(alert.id(), new NoticeItem(alert, false), NoticeItem::followedBy);
    }
    return byIncident.values().stream()
        .sorted(Comparator.comparingInt(NoticeItem::urgencyOrder))
        .toList();
  }

  /** Whether it is firing, and does not merely say who has taken it. */
  public boolean needsAction() {
    return !alert.resolved() && reportsFault();
  }

  /** Whether it tells of the fault itself, and not only of its end. */
  boolean reportsFault() {
    return (!alert.resolved() && alert.ack() == null) || firedAndResolved;
  }

  private NoticeItem followedBy(NoticeItem next) {
    boolean newlyFiring = !alert.resolved() && !alert.reminder();
    if (newlyFiring && next.alert.reminder()) {
      return this;
    }
    return new NoticeItem(next.alert, (newlyFiring || firedAndResolved) && next.alert.resolved());
  }

  private int urgencyOrder() {
    if (alert.ack() != null) {
      return 4;
    }
    if (alert.resolved()) {
      return firedAndResolved ? 1 : 3;
    }
    return alert.reminder() ? 2 : 0;
  }
}
