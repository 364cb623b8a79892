/** Operator commands, from any process: status, silence and forget. */
@NullMarked
package io.belfry.monitor.admin;

import org.jspecify.annotations.NullMarked;
