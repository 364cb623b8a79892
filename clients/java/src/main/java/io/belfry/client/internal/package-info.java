/**
 * The client's threads, timers and network access. It is not API, and may change in any release.
 */
@NullMarked
package io.belfry.client.internal;

import org.jspecify.annotations.NullMarked;
