/** Probes the gateways, assigns each client to one, and reports those that fail. */
@NullMarked
package io.belfry.push.dispatch;

import org.jspecify.annotations.NullMarked;
