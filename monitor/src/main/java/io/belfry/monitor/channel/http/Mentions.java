package io.belfry.monitor.channel.http;

import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeItem;
import java.util.List;
import java.util.stream.Stream;

/**
 * Whom a chat notifies. The values go into a message unescaped, so the configuration checks them.
 *
 * @param ids in the provider's own form
 */
public record Mentions(boolean all, List<String> phones, List<String> ids) {
  public static final Mentions NONE = new Mentions(false, List.of(), List.of());

  public Mentions {
    phones = List.copyOf(phones);
    ids = List.copyOf(ids);
  }

  /** Good news, and what somebody has taken, wake nobody. */
  Mentions in(Notice notice) {
    return NoticeItem.of(notice).stream().anyMatch(NoticeItem::needsAction) ? this : NONE;
  }

  /** Hides the phone numbers. */
  @Override
  public String toString() {
    return (phones.size() + ids.size()) + (all ? " mentions and all" : " mentions");
  }

  /** The ids, and the provider's id for everybody if that is wanted. */
  List<String> idsAnd(String everybody) {
    return all ? Stream.concat(ids.stream(), Stream.of(everybody)).toList() : ids;
  }
}
