/** The channels that post to an HTTP API: webhook, chat, SMS and Alertmanager. */
@NullMarked
package io.belfry.monitor.channel.http;

import org.jspecify.annotations.NullMarked;
