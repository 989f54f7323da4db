from django.apps import AppConfig


class AssignmentsConfig(AppConfig):
    name = "arena.assignments"

    def ready(self) -> None:
        from allauth.account.signals import user_signed_up

        from arena.accounts.signals import check_sign_up_link, delete_account_data
        from arena.assignments.presentation import slots
        from arena.assignments.services import collection, links, roster
        from arena.bots.signals import find_kept_sources, find_version_use, may_read_source
        from arena.games.signals import find_readable_positions
        from arena.tournaments.signals import render_organiser_slot

        check_sign_up_link.connect(links.check_sign_up_link)
        user_signed_up.connect(links.join_after_sign_up)
        delete_account_data.connect(roster.delete_abandoned_rosters)
        may_read_source.connect(collection.may_read_source)
        find_readable_positions.connect(collection.find_readable_positions)
        find_version_use.connect(collection.describe_version_use)
        find_kept_sources.connect(collection.find_kept_sources)
        render_organiser_slot.connect(slots.render_slot)
