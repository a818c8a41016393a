"""Saved models: folders that hold a whole knowledge base, and no pickle."""

from nesy.storage.folder import check_target, is_model
from nesy.storage.model import Learned, restore, save
from nesy.storage.networks import give_networks

__all__ = ["Learned", "check_target", "give_networks", "is_model", "restore", "save"]
