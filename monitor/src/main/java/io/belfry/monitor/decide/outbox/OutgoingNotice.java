package io.belfry.monitor.decide.outbox;

import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.notice.Notice;

/**
 * A notice to send, once the journal that came with it is stored.
 *
 * @param refresh whether it only keeps open alerts from expiring at the provider
 */
public record OutgoingNotice(NamedChannel channel, Notice notice, boolean refresh) {}
