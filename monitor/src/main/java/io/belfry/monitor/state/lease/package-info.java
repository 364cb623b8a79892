/** What is stored about members over HTTP, and about the processes that take their heartbeats. */
@NullMarked
package io.belfry.monitor.state.lease;

import org.jspecify.annotations.NullMarked;
