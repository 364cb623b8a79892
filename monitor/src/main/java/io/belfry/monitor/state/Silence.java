package io.belfry.monitor.state;

import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Suppresses new alerts about a group, member or host for a time.
 *
 * @param ref its group and member may hold {@code *}
 * @param since when it was set
 * @param host in lower case, and may hold {@code *}
 * @param from present if it was set ahead of time
 */
public record Silence(
    String key,
    MemberRef ref,
    Instant since,
    Instant until,
    @Nullable String host,
    @Nullable String by,
    @Nullable String note,
    @Nullable Instant from)
    implements Row {

  /** The groups that Belfry's own processes join. Only a silence that names one covers it. */
  private static final Set<String> OWN_GROUPS = Set.of("gateways", "dispatchers", "monitors");

  public Silence {
    Stream.of(key, ref, since, until).forEach(Objects::requireNonNull);
  }

  public Silence(String key, MemberRef ref, Instant since, Instant until) {
    this(key, ref, since, until, null, null, null, null);
  }

  public boolean active(Instant now) {
    return !expired(now) && (from == null || !now.isBefore(from));
  }

  public boolean expired(Instant now) {
    return !now.isBefore(until);
  }

  public Silence withTimes(Instant since, Instant until) {
    return new Silence(key, ref, since, until, host, by, note, from);
  }

  /** Whether it is one plain group or member, on whatever host. */
  public boolean exact() {
    return host == null && !ref.toString().contains("*");
  }

  public boolean hasTarget(MemberRef otherRef, @Nullable String otherHost) {
    return ref.equals(otherRef) && Objects.equals(host, otherHost);
  }

  /** Whether the target is within its names, whatever the time. */
  public boolean covers(MemberRef target, @Nullable String targetHost) {
    String group = target.group();
    boolean own = group.isEmpty() || OWN_GROUPS.contains(group);
    boolean inGroup =
        own
            ? group.equals(ref.group())
            : Glob.matches(ref.group(), group)
                || Glob.matches(ref.group(), MemberRef.family(group));
    return inGroup
        && matches(ref.member(), target.member())
        && matches(host, targetHost == null ? null : targetHost.toLowerCase(Locale.ROOT));
  }

  private static boolean matches(@Nullable String pattern, @Nullable String name) {
    return pattern == null || (name != null && Glob.matches(pattern, name));
  }
}
