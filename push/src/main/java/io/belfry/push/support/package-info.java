/** Background loops, batching, failures and stored JSON, for the packages that use a store. */
@NullMarked
package io.belfry.push.support;

import org.jspecify.annotations.NullMarked;
